tool_sources += files('command_rpn.c')
tool_commands += 'rpn'
