c_tests += {
  'name': 'load',
  'sources': files('test_file_hooks.c', 'test_files.c', 'test_json.c', 'test_maps.c'),
}
c_tests += {
  'name': 'map-saves',
  'sources': files('test_map_saves.c'),
  'dependencies': declare_dependency(link_args: '-Wl,--wrap=rename'),
}
if png.found()
  command_tests += files('test_png.py')
endif
command_tests += files('test_refusals.py')
