core_sources += files(
  'branches.c',
  'decorators.c',
  'leaves.c',
  'loops.c',
  'nodes.c',
  'parallels.c',
  'parameters.c',
  'persist.c',
  'sequences.c',
  'timers.c',
)
