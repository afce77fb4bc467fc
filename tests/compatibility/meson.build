command_tests += files('test_saved_map.py')

if not expat.found()
  subdir_done()
endif

command_helpers += {
  'name': 'scenario-hashes',
  'sources': files('scenario_hashes.c'),
  'dependencies': declare_dependency(link_args: '-Wl,--wrap=fsmbot_run_free'),
}
command_tests += files('test_pinned_runs.py', 'test_stored_runs.py')
