core_sources += files('driving.c')
