tool_sources += files('command_plan.c', 'scen.c')
tool_commands += 'plan'
