tool_sources += files('run_recording.c')
