library_sources += files('executive.c', 'knowledge.c', 'overrides.c')
