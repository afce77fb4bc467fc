tool_sources += files(
  'child.c',
  'command_objective.c',
  'extensions.c',
  'port_json.c',
  'process_leaf.c',
  'station.c',
)
tool_commands += 'objective'

if microhttpd.found()
  tool_sources += files('command_serve.c', 'routes.c')
  tool_commands += 'serve'
endif
