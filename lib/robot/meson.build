core_sources += files('description.c', 'settings.c')
