c_tests += {
  'name': 'core',
  'sources': files('test_arena.c', 'test_messages.c', 'test_numbers.c', 'test_rpn.c', 'test_text.c'),
}
