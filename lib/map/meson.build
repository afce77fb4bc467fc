core_sources += files(
  'beam.c',
  'bits.c',
  'forgetting.c',
  'labels.c',
  'map_persist.c',
  'radar_map.c',
  'settings.c',
)
