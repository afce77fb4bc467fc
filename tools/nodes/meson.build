tool_sources += files('command_nodes.c')
tool_commands += 'nodes'
