tool_sources += files('command_replay.c', 'run_recording.c')
tool_commands += 'replay'
