c_tests += {'name': 'script', 'sources': files('test_rpn.c')}
