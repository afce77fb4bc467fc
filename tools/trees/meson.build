tool_sources += files(
  'command_dry_run.c',
  'command_nodes.c',
  'list_diagram.c',
  'rehearsal.c',
  'script_file.c',
  'tree_options.c',
)
tool_commands += ['dry_run', 'nodes']
