core_sources += files(
  'archive.c',
  'bytes.c',
  'decimal.c',
  'fields.c',
  'format.c',
  'hash.c',
  'maths.c',
  'memory.c',
  'names.c',
  'number.c',
  'pattern.c',
  'report.c',
  'suggestion.c',
  'utf8.c',
  'value_parsing.c',
  'xml_escape.c',
)

# Only files and recordings are written as JSON.
hosted_sources += files('json_writer.c')

# For the driver's library, since libfsmbot does not export them.
reporting_sources = files('decimal.c', 'format.c', 'memory.c', 'number.c', 'report.c', 'utf8.c')
# For the command, likewise.
text_sources = files('utf8.c', 'xml_escape.c')
