hosted_sources += files('executive.c')
