core_sources += files(
  'goals.c',
  'grid_search.c',
  'planner.c',
  'planner_ends.c',
  'planner_growth.c',
  'search_tree.c',
  'settings.c',
  'smoothing.c',
  'space.c',
)
