hosted_sources += files(
  'executor_file.c',
  'floor_plan.c',
  'keys.c',
  'link_file.c',
  'link_settings.c',
  'map_world.c',
  'robot_file.c',
  'setup_reader.c',
)

# The driver's library has these too, since libfsmbot does not export them.
link_settings_sources = files('../../base/fields.c', 'link_settings.c')
