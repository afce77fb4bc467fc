core_sources += files('lanes.c', 'strokes.c', 'survey.c', 'way_back.c')
