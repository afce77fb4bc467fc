core_sources += files('path_follower.c', 'pid.c', 'pilot.c', 'steering.c')
