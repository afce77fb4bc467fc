command_tests += files('test_compile.py')

soak_tests += 'test_compile'
