hosted_sources += files('load.c')

subdir('text')
subdir('maps')
subdir('behaviour')
subdir('config')
