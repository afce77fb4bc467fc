hosted_sources += files(
  'condition.c',
  'expectations_file.c',
  'floor.c',
  'job_file.c',
  'names.c',
  'play.c',
  'scenario.c',
  'scenario_file.c',
  'terms.c',
  'trial.c',
  'values.c',
  'world_file.c',
)
