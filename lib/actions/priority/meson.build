core_sources += files(
  'comparisons.c',
  'conditions.c',
  'dispatch.c',
  'dispatchers.c',
  'implication.c',
  'leaves.c',
  'shadows.c',
  'watchers.c',
  'wrappers.c',
)
