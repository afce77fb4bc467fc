core_sources += files('description.c')
