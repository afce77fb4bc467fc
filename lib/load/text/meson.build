hosted_sources += files(
  'budget.c',
  'disk.c',
  'document.c',
  'file.c',
  'json.c',
  'markup.c',
  'regex.c',
  'section.c',
  'text.c',
  'text_file.c',
  'xml.c',
  'yaml.c',
)

expat = dependency('expat', required: get_option('xml'))
hosted_sources += files(expat.found() ? 'with_expat.c' : 'without_expat.c')
library_dependencies += expat

# It is part of the C library, except on Windows.
library_dependencies += dependency('iconv')
