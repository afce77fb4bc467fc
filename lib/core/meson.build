library_sources += files(
  'arena.c',
  'convert.c',
  'decimal.c',
  'evaluator.c',
  'format.c',
  'image.c',
  'maths.c',
  'memory.c',
  'names.c',
  'number.c',
  'pattern.c',
  'report.c',
  'rpn.c',
  'rpn_compiler.c',
  'scope.c',
  'speller.c',
  'spelling.c',
  'store_parse.c',
  'store.c',
  'utf8.c',
)

# For the driver's library, since libfsmbot does not export them.
reporting_sources = files('decimal.c', 'format.c', 'memory.c', 'number.c', 'report.c', 'utf8.c')
