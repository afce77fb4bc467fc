tool_sources += files('command_check.c')
tool_commands += 'check'
