core_sources += files('band.c', 'controller.c', 'path_follower.c', 'pid.c', 'pilot.c', 'steering.c')
