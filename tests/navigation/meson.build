c_tests += {'name': 'navigation', 'sources': files('test_pose.c', 'test_view.c')}

command_tests += files('test_navigation.py', 'test_week.py')
