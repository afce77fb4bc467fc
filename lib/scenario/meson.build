hosted_sources += files(
  'condition.c',
  'expectations_file.c',
  'names.c',
  'play.c',
  'scenario.c',
  'scenario_file.c',
  'values.c',
  'world_file.c',
)
