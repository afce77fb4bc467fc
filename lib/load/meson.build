library_sources += files(
  'agent.c',
  'budget.c',
  'disk.c',
  'document.c',
  'file.c',
  'firmware_limits.c',
  'floor_plan.c',
  'json.c',
  'link_file.c',
  'load.c',
  'map_image.c',
  'map_world.c',
  'moving_ai.c',
  'pgm.c',
  'regex.c',
  'robot_file.c',
  'ros_map.c',
  'ros_map_writer.c',
  'section.c',
  'setup.c',
  'text.c',
  'text_file.c',
  'turned_map.c',
  'yaml.c',
)

png = dependency('libpng', version: '>=1.6', required: get_option('png'))
library_sources += files(png.found() ? 'with_png.c' : 'without_png.c')
library_dependencies += png
