c_tests += {'name': 'script', 'sources': files('test_rpn.c')}

if expat.found()
  command_tests += files('test_poses.py')
endif
