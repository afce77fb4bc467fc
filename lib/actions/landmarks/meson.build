core_sources += files(
  'being_lost.c',
  'doorway_checkpoint.c',
  'landmark.c',
  'level_checkpoint.c',
  'slow_when_unsure.c',
)
