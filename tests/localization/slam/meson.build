c_tests += {
  'name': 'slam',
  'sources': files('building.c', 'test_mapping.c', 'test_parts.c', 'test_slam.c'),
}
soak_tests += 'slam'
