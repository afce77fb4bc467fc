hosted_sources += files(
  'map_image.c',
  'maze_file.c',
  'moving_ai.c',
  'netpbm.c',
  'places_file.c',
  'ros_map.c',
  'ros_map_writer.c',
  'route_file.c',
  'turned_map.c',
)

png = dependency('libpng', version: '>=1.6', required: get_option('png'))
hosted_sources += files(png.found() ? 'with_png.c' : 'without_png.c')
library_dependencies += png
