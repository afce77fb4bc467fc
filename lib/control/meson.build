core_sources += files('band.c', 'controller.c', 'pid.c', 'pilot.c', 'steering.c')
