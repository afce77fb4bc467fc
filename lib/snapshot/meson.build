library_sources += files(
  'body.c',
  'context.c',
  'crc32.c',
  'encoding.c',
  'map.c',
  'planner.c',
  'sim.c',
  'snapshot.c',
  'snapshot_file.c',
  'variables.c',
)
