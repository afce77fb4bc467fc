c_tests += {
  'name': 'record',
  'sources': files('rig.c', 'test_faults.c', 'test_frames.c', 'test_host_actions.c', 'test_inputs.c', 'test_settings.c'),
  'dependencies': declare_dependency(compile_args: expat.found() ? ['-DHAS_XML'] : []),
}

soak_tests += 'record'
