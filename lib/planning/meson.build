core_sources += files(
  'goals.c',
  'grid_search.c',
  'phases.c',
  'planner.c',
  'roomy.c',
  'rrt.c',
  'settings.c',
  'smoothing.c',
  'space.c',
)
subdir('coverage')
