core_sources += files(
  'floor.c',
  'home.c',
  'motion.c',
  'room.c',
  'sensors.c',
  'shapes.c',
  'signals.c',
  'sim.c',
)
