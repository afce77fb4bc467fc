core_sources += files(
  'direction_sampling.c',
  'drive_route.c',
  'explore_maze.c',
  'follow_line.c',
  'line_robot.c',
  'maze_graph.c',
  'navigator.c',
)
