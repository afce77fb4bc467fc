if expat.found()
  c_tests += {'name': 'objective', 'sources': files('test_executive.c')}
endif
