c_tests += {'name': 'map', 'sources': files('test_cloud.c', 'test_radar_map.c', 'test_scan.c')}
