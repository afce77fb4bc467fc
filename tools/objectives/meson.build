tool_sources += files(
  'child.c',
  'command_objective.c',
  'extensions.c',
  'port_json.c',
  'process_leaf.c',
  'station.c',
)
tool_commands += 'objective'

microhttpd = dependency('libmicrohttpd', version: '>=0.9.73', required: get_option('http'))
if microhttpd.found()
  tool_sources += files('command_serve.c', 'http_server.c', 'routes.c')
  tool_commands += 'serve'
  tool_dependencies += microhttpd
endif
