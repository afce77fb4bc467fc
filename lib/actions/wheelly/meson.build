core_sources += files(
  'avoiding.c',
  'cautious_point.c',
  'clear_map.c',
  'exploring_point.c',
  'halt.c',
  'label_stuck.c',
  'mapping.c',
  'move_path.c',
  'move_to.c',
  'search.c',
)
