core_sources += files('cover.c')
