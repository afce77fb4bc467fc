tool_sources += files('command_graph.c', 'diagram.c', 'list_diagram.c')
tool_commands += 'graph'
