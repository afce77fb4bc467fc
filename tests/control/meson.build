c_tests += {'name': 'control', 'sources': files('test_pid.c', 'test_pilot.c')}
