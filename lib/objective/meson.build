hosted_sources += files('executive.c', 'overrides.c')
