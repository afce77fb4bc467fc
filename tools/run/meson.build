tool_sources += files(
  'checkpoint.c',
  'command_run.c',
  'hardware.c',
  'plot_run.c',
  'run_loop.c',
  'run_options.c',
  'run_recording.c',
  'statistics.c',
  'summary.c',
)
tool_commands += 'run'
