c_tests += {
  'name': 'sim',
  'sources': files(
    'test_floor.c',
    'test_home.c',
    'test_mapping.c',
    'test_movers.c',
    'test_scanners.c',
    'test_sim.c',
  ),
}

soak_tests += 'sim'
