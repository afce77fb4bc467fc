c_tests += [
  {
    'name': 'engine',
    'sources': files(
      'test_checker.c',
      'test_conventions.c',
      'test_interlock.c',
      'test_machine.c',
      'test_readings.c',
      'test_run.c',
    ),
  },
  {
    'name': 'memory',
    'sources': files('test_memory.c'),
    'dependencies': declare_dependency(link_args: '-Wl,--wrap=malloc'),
  },
]
