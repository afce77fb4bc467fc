tool_sources += files('command_slam.c', 'log_job.c', 'log_source.c', 'map_fit.c', 'map_plot.c')
tool_commands += 'slam'
