core_sources += files(
  'arbiter.c',
  'choice.c',
  'reflex.c',
  'task.c',
  'temperament.c',
  'triggers.c',
  'variables.c',
)
