command_tests += files('test_abi.py', 'test_layers.py', 'test_packaging.py', 'test_reference.py')
