core_sources += files(
  'beam.c',
  'bits.c',
  'cloud.c',
  'forgetting.c',
  'labels.c',
  'radar_map.c',
  'settings.c',
)
