c_tests += {'name': 'scenario', 'sources': files('test_scenario.c')}
