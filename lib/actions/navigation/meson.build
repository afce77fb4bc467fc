core_sources += files('navigate_to_pose.c', 'explore.c')
