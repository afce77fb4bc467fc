c_tests += {
  'name': 'planning',
  'sources': files('floor.c', 'test_clearance.c', 'test_planner.c', 'test_planner_properties.c'),
}

soak_tests += 'planning'
