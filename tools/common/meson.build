tool_sources += files(
  'background.c',
  'child.c',
  'cli.c',
  'extensions.c',
  'json.c',
  'outputs.c',
  'pace.c',
  'port_json.c',
  'process_leaf.c',
  'shared_object.c',
  'svg.c',
  'text_input.c',
  'tree_options.c',
)

microhttpd = dependency('libmicrohttpd', version: '>=0.9.73', required: get_option('http'))
if microhttpd.found()
  tool_sources += files('http_server.c')
  tool_dependencies += microhttpd
endif
