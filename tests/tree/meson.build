c_tests += {'name': 'tree-nesting', 'sources': files('test_nesting.c')}

if not expat.found()
  subdir_done()
endif

c_tests += {'name': 'tree-host', 'sources': files('test_host.c'), 'dependencies': dependency('threads')}
command_tests += files(
  'test_conformance.py',
  'test_nodes.py',
  'test_other_projects.py',
  'test_own_nodes.py',
  'test_peer_ports.py',
  'test_tree_files.py',
  'test_tree_slips.py',
)
