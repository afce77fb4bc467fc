core_sources += files('driving.c', 'nodes.c')
