c_tests += {'name': 'arbiter-nesting', 'sources': files('test_nesting.c')}

if expat.found()
  c_tests += {
    'name': 'arbiter',
    'sources': files('probe.c', 'test_choice.c', 'test_order.c', 'test_suspension.c', 'test_triggers.c'),
  }
endif

command_tests += files('test_pet.py')
