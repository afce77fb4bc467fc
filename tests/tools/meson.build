command_tests += files(
  'manual/test_manual.py',
  'maze/test_maze_command.py',
  'plan/test_plan.py',
  'replay/test_replay_command.py',
  'run/test_checkpoints.py',
  'run/test_plugin.py',
  'run/test_users_map.py',
  'test/test_scenario_command.py',
  'test_commands.py',
)
if has_mqtt
  command_tests += files('replay/test_replay_mqtt.py')
endif

foreach later : ['0', '1']
  shared_module(
    'toy' + later,
    'run/toy_driver.c',
    c_args: '-DLATER=' + later,
    include_directories: public_include,
  )
endforeach

if not expat.found()
  subdir_done()
endif

command_tests += files(
  'objective/test_extensions.py',
  'objective/test_objective_command.py',
  'replay/test_replay_trees.py',
)

# Each is wrong in one way, but for the first, which says when it is closed.
foreach fault : ['NONE', 'VERSION', 'SYMBOL', 'ACTION']
  shared_module(
    'plugin-' + fault.to_lower(),
    'objective/plugin.c',
    name_prefix: '',
    c_args: '-DFAULT_' + fault,
    dependencies: fsmbot_dep,
  )
endforeach

if not microhttpd.found()
  subdir_done()
endif

command_tests += files('serve/test_serve.py', 'view/test_live.py', 'view/test_routes.py')

# The page is the same in every build, so the slow ones leave the browser out.
node = find_program('node', required: false)
has_playwright = import('fs').is_dir('../node_modules/playwright-core')
if not (node.found() and has_playwright and find_program('chromium', required: false).found())
  warning('The viewer\'s page is not tested: scripts/install-packages test installs what that needs')
elif test_environment['FSMBOT_SLOW_BUILD'] == 'false'
  test(
    'page',
    node,
    args: ['--test-reporter=tap', files('view/test_page.js')],
    depends: fsmbot_command,
    protocol: 'tap',
    env: test_environment,
    timeout: 600,
  )
endif
