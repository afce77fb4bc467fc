core_sources += files(
  'compute_path.c',
  'controls.c',
  'decorators.c',
  'follow_path.c',
  'recoveries.c',
)
