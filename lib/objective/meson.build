hosted_sources += files('executive.c', 'overrides.c', 'robot_state.c')
