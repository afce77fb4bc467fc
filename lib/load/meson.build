hosted_sources += files('load.c')

subdir('text')
subdir('maps')
subdir('logs')
subdir('behaviour')
subdir('config')
