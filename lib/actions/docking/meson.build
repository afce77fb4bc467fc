core_sources += files(
  'beacon_checkpoint.c',
  'dock.c',
  'dock_search.c',
  'go_to_dock.c',
  'leave_dock.c',
)
