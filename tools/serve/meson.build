if not microhttpd.found()
  subdir_done()
endif

tool_sources += files('command_serve.c', 'routes.c')
tool_commands += 'serve'
