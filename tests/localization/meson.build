c_tests += {'name': 'localization', 'sources': files('test_pose.c')}

subdir('localizer')
subdir('slam')
