library_sources += files(
  'arbiter.c',
  'choice.c',
  'reflex.c',
  'roam.c',
  'task.c',
  'temperament.c',
  'triggers.c',
  'turn_away.c',
  'variables.c',
)
hosted_sources += files('learning_file.c')

builtin_actions += ['run_task', 'turn_away', 'roam', 'seek_signal']
