core_sources += files('beacon_checkpoint.c', 'dock.c', 'go_to_dock.c', 'leave_dock.c')
