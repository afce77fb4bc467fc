tool_sources = files(
  'background.c',
  'checkpoint.c',
  'cli.c',
  'command_check.c',
  'command_graph.c',
  'command_plan.c',
  'command_rpn.c',
  'command_run.c',
  'diagram.c',
  'hardware.c',
  'journal.c',
  'json.c',
  'main.c',
  'outputs.c',
  'pace.c',
  'picture.c',
  'plan_options.c',
  'plot_run.c',
  'run_loop.c',
  'run_options.c',
  'scen.c',
  'shared_object.c',
  'summary.c',
  'text_input.c',
)

tool_commands = ['run', 'check', 'graph', 'plan', 'rpn']
tool_dependencies = [fsmbot_dep, jansson, maths, dependency('dl')]
tool_arguments = []
tool_include = include_directories('.')

microhttpd = dependency('libmicrohttpd', version: '>=0.9.73', required: get_option('http'))
if microhttpd.found()
  tool_sources += files('http_server.c')
  tool_dependencies += microhttpd
endif

subdir('wheelly')
subdir('trees')
subdir('maze')
subdir('objectives')
subdir('scenario')
subdir('record')
subdir('view')
subdir('compile')

command_list = ''
foreach name : tool_commands
  command_list += 'COMMAND(@0@)'.format(name)
endforeach

fsmbot_command = executable(
  'fsmbot',
  tool_sources,
  c_args: tool_arguments + ['-DCOMMANDS=' + command_list],
  include_directories: tool_include,
  dependencies: tool_dependencies,
  install: true,
  install_rpath: get_option('prefix') / get_option('libdir'),
)
