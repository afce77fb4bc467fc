c_tests += {'name': 'builder', 'sources': files('test_checker.c')}
