c_tests += {
  'name': 'base',
  'sources': files('test_arena.c', 'test_messages.c', 'test_numbers.c', 'test_text.c'),
}

soak_tests += 'base'
