core_sources += files('nodes.c')
