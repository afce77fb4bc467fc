hosted_sources += files(
  'cases.c',
  'condition.c',
  'expectations_file.c',
  'home_file.c',
  'names.c',
  'play.c',
  'scenario.c',
  'scenario_file.c',
  'values.c',
  'world_file.c',
)
