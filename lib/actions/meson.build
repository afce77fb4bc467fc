# The folders' sources are collected apart, because list-actions compiles them once more.
lower_sources = core_sources
core_sources = []

subdir('common')
subdir('standard')
subdir('nav2')
subdir('priority')
subdir('reflex')
subdir('wheelly')
subdir('motion')
subdir('navigation')
subdir('coverage')
subdir('docking')
subdir('landmarks')
subdir('maze')

described_sources = core_sources + files('../engine/machine.c', '../engine/tick.c')
core_sources = lower_sources + core_sources + files('catalogue.c', 'model.c')
