core_sources += files(
  'beam.c',
  'bits.c',
  'cloud.c',
  'evidence.c',
  'forgetting.c',
  'labels.c',
  'radar_map.c',
  'scan.c',
  'settings.c',
)
