tool_sources += files('command_objective.c', 'objective_server.c')
tool_commands += 'objective'
