core_sources += files(
  'belief.c',
  'cone.c',
  'distances.c',
  'echo.c',
  'finding.c',
  'localizer.c',
  'match.c',
  'particles.c',
  'sonar.c',
  'standalone.c',
  'tracking.c',
)
