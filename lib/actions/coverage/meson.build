core_sources += files('cover.c', 'covering.c')
