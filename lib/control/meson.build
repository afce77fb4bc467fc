core_sources += files('pid.c', 'pilot.c')
