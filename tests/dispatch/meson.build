c_tests += {
  'name': 'dispatch',
  'sources': files('stage.c', 'test_conditions.c', 'test_dispatchers.c', 'test_random_lists.c'),
}

command_tests += files('test_list_files.py')
