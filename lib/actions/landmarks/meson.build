core_sources += files(
  'beacon_checkpoint.c',
  'doorway_checkpoint.c',
  'landmark.c',
  'level_checkpoint.c',
  'slow_when_unsure.c',
)
