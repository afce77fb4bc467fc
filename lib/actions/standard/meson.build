core_sources += files(
  'branches.c',
  'decorators.c',
  'leaves.c',
  'loops.c',
  'parallels.c',
  'sequences.c',
  'waits.c',
)
