core_sources += files('line_locator.c', 'pose_filter.c')

subdir('localizer')
subdir('slam')
