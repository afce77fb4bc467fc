command_tests += files('test_compile.py')
