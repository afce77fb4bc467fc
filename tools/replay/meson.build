tool_sources += files('command_replay.c')
tool_commands += 'replay'
