core_sources += files(
  'behaviour.c',
  'context.c',
  'context_ports.c',
  'lost.c',
  'machine.c',
  'mailbox.c',
  'robot_context.c',
  'run.c',
  'settings.c',
  'standalone.c',
  'tick.c',
)
hosted_sources += files('usage.c')
