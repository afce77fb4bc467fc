tool_sources += files('command_dry_run.c', 'dry_run.c', 'script_file.c')
tool_commands += 'dry_run'
