library_sources += files(
  'chart.c',
  'drive_route.c',
  'edge_follower.c',
  'explore_maze.c',
  'follow_line.c',
  'locator.c',
  'navigator.c',
  'persist.c',
  'pid.c',
  'pilot.c',
  'replay.c',
  'rig.c',
  'route.c',
  'sampler.c',
  'settings.c',
  'trail.c',
)

hosted_sources += files('drawing_file.c', 'maze_file.c', 'route_file.c', 'table_file.c')

builtin_actions += ['follow_line', 'explore_maze', 'drive_route']
