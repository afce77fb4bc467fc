core_sources += files(
  'doorway.c',
  'measure_obstacle.c',
  'retreat.c',
  'roam.c',
  'square_up.c',
  'sweep.c',
  'turns.c',
)
