core_sources += files(
  'doorway_checkpoint.c',
  'landmark.c',
  'level_checkpoint.c',
  'slow_when_unsure.c',
)
