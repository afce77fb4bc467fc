hosted_sources += files(
  'firmware_limits.c',
  'floor_plan.c',
  'link_file.c',
  'map_world.c',
  'robot_file.c',
  'setup.c',
)
