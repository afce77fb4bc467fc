core_sources += files(
  'builder.c',
  'builder_actions.c',
  'builder_ports.c',
  'check_machine.c',
  'check_variables.c',
  'draft.c',
  'fingerprint.c',
  'machine_link.c',
  'near_miss.c',
  'subtree_keys.c',
  'tree_builder.c',
  'tree_ports.c',
)
