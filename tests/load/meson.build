c_tests += {
  'name': 'load',
  'sources': files('test_file_hooks.c', 'test_files.c', 'test_json.c', 'test_maps.c'),
}

command_tests += files('test_refusals.py')
