core_sources += files(
  'home.c',
  'motion.c',
  'movers.c',
  'persist.c',
  'rays.c',
  'room.c',
  'scanners.c',
  'sensors.c',
  'settings.c',
  'shapes.c',
  'signals.c',
  'sim.c',
)
