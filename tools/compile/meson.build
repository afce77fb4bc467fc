tool_sources += files('command_compile.c')
tool_commands += 'compile'
