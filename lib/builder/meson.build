core_sources += files(
  'builder.c',
  'builder_actions.c',
  'builder_nodes.c',
  'builder_ports.c',
  'draft.c',
  'machine_checks.c',
  'machine_link.c',
  'tree_builder.c',
  'tree_checks.c',
  'tree_ports.c',
)
