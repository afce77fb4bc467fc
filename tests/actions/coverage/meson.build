if expat.found()
  command_tests += files('test_cover.py', 'test_vacuum.py')
  soak_tests += ['test_cover', 'test_vacuum']
endif
