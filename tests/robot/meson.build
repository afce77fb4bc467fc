c_tests += {'name': 'robot', 'sources': files('test_interlock.c', 'test_lidar.c', 'test_readings.c')}

if gpiod.found()
  c_tests += {
    'name': 'raspberry-pi',
    'sources': files('test_raspberry_pi.c', '../lidar/cable.c', '../lidar/streams.c') + raspberry_pi_source,
    'dependencies': gpiod.partial_dependency(compile_args: true),
  }
endif

if expat.found()
  c_tests += {'name': 'localizing', 'sources': files('test_localizing.c')}
  soak_tests += 'localizing'
endif
