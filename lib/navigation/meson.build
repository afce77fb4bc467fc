library_sources += files(
  'beacon_checkpoint.c',
  'dock.c',
  'dock_search.c',
  'doorway_checkpoint.c',
  'go_to_dock.c',
  'landmark.c',
  'leave_dock.c',
  'level_checkpoint.c',
  'retreat.c',
  'slow_when_unsure.c',
  'view.c',
)

builtin_actions += [
  'go_to_dock',
  'leave_dock',
  'back_off',
  'slow_when_unsure',
  'beacon_checkpoint',
  'level_checkpoint',
  'doorway_checkpoint',
]
