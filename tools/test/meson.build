tool_sources += files('command_test.c', 'discovery.c', 'junit.c', 'sweep.c', 'tap.c')
tool_commands += 'test'
tool_dependencies += dependency('threads')
