c_tests += {
  'name': 'snapshot',
  'sources': files('test_any_step.c', 'test_snapshot.c', 'test_trees.c'),
}

if expat.found() and add_languages('cpp', native: false, required: false)
  cpp_nodes = executable(
    'cpp-nodes',
    'cpp_nodes.cpp',
    dependencies: fsmbot_dep,
    override_options: ['cpp_std=c++17'],
  )
  test('cpp-nodes', cpp_nodes, suite: 'unit', protocol: 'tap')
endif

soak_tests += 'snapshot'
