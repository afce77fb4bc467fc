if expat.found()
  command_tests += files('test_journeys.py')
  soak_tests += 'test_journeys'
endif
