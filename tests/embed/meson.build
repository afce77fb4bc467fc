command_tests += files('test_compile.py', 'test_manual.py')
