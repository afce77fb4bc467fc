library_sources += files(
  'chart.c',
  'drive_route.c',
  'edge_follower.c',
  'explore_maze.c',
  'follow_line.c',
  'locator.c',
  'maze_file.c',
  'navigator.c',
  'persist.c',
  'pid.c',
  'pilot.c',
  'replay.c',
  'rig.c',
  'route.c',
  'route_file.c',
  'sampler.c',
  'settings.c',
  'trail.c',
)

builtin_actions += ['follow_line', 'explore_maze', 'drive_route']
