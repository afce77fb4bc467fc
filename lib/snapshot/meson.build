core_sources += files(
  'body.c',
  'context.c',
  'encoding.c',
  'map.c',
  'planner.c',
  'snapshot.c',
  'variables.c',
)
hosted_sources += files('snapshot_file.c')
