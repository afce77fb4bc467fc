core_sources += files(
  'area.c',
  'beam.c',
  'bits.c',
  'cloud.c',
  'copying.c',
  'evidence.c',
  'forgetting.c',
  'labels.c',
  'places.c',
  'radar_map.c',
  'scan.c',
  'settings.c',
)
