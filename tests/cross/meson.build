# Each of these builds the library anew, outside the checkout.
platform_tests += files('test_targets.py', 'test_installs.py', 'test_windows.py', 'test_subproject.py')
