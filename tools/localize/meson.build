tool_sources += files('command_localize.c')
tool_commands += 'localize'
