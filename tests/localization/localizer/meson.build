c_tests += {
  'name': 'localizer',
  'sources': files('flat.c', 'test_field.c', 'test_handle.c', 'test_lidar.c', 'test_sonar.c'),
}
soak_tests += 'localizer'
