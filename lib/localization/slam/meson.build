core_sources += files(
  'atlas.c',
  'candidates.c',
  'cholesky.c',
  'drawing.c',
  'loops.c',
  'matching.c',
  'pose_graph.c',
  'slam.c',
  'surfels.c',
  'tiles.c',
  'tracker.c',
)
