c_tests += {'name': 'lidar', 'sources': files('cable.c', 'streams.c', 'test_parser.c', 'test_serial.c')}
command_helpers += {'name': 'read-lidar', 'sources': files('cable.c', 'read_lidar.c')}
command_tests += files('test_captures.py')

soak_tests += ['lidar', 'test_captures']
