library_sources += files(
  'branches.c',
  'catalogue.c',
  'decorators.c',
  'leaves.c',
  'loops.c',
  'model.c',
  'nav2/compute_path.c',
  'nav2/controls.c',
  'nav2/decorators.c',
  'nav2/follow_path.c',
  'nav2/recoveries.c',
  'near_miss.c',
  'nodes.c',
  'parallels.c',
  'parameters.c',
  'persist.c',
  'script.c',
  'script_compiler.c',
  'script_lexer.c',
  'script_operators.c',
  'sequences.c',
  'subtree_keys.c',
  'suspension.c',
  'tick.c',
  'timers.c',
  'tree.c',
  'tree_builder.c',
  'tree_context.c',
  'tree_ports.c',
)

hosted_sources += files(
  'xml/library.c',
  'xml/markup.c',
  'xml/own_nodes.c',
  'xml/parameter_file.c',
  'xml/reader.c',
  'xml/shelf.c',
  'xml/tree_file.c',
  'xml/version_3.c',
  'xml/xml.c',
)

builtin_actions += ['compute_path_to_pose', 'follow_path', 'spin', 'back_up', 'wait']

if not core_only
  expat = dependency('expat', required: get_option('xml'))
  hosted_sources += files(expat.found() ? 'xml/with_expat.c' : 'xml/without_expat.c')
  library_dependencies += expat
endif
