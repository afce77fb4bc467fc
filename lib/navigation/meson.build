library_sources += files(
  'dock.c',
  'dock_search.c',
  'go_to_dock.c',
  'leave_dock.c',
  'retreat.c',
  'view.c',
)

builtin_actions += ['go_to_dock', 'leave_dock', 'back_off']
