tool_sources += files('command_plan.c', 'plan_options.c', 'scen.c')
tool_commands += 'plan'
