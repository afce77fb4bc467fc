core_sources += files(
  'arbiter.c',
  'nodes.c',
  'plans.c',
  'reflex.c',
  'triggers.c',
)
