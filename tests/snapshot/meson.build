c_tests += {
  'name': 'snapshot',
  'sources': files('test_any_step.c', 'test_snapshot.c', 'test_trees.c'),
}

command_tests += files('test_checkpoints.py')
