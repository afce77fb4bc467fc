core_sources += files(
  'home.c',
  'motion.c',
  'persist.c',
  'room.c',
  'sensors.c',
  'settings.c',
  'shapes.c',
  'signals.c',
  'sim.c',
)
