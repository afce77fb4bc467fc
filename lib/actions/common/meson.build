core_sources += files('driving.c', 'following.c', 'nodes.c')
