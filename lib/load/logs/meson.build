hosted_sources += files('carmen.c', 'laser_log.c', 'lines.c')

zlib = dependency('zlib', version: '>=1.2.4', required: get_option('zlib'))
hosted_sources += files(zlib.found() ? 'with_zlib.c' : 'without_zlib.c')
library_dependencies += zlib
