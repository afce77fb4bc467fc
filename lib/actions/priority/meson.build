core_sources += files(
  'comparisons.c',
  'conditions.c',
  'dispatchers.c',
  'leaves.c',
  'shadows.c',
)
