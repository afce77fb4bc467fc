core_sources += files('line_locator.c')
