c_tests += {'name': 'map', 'sources': files('test_radar_map.c')}
