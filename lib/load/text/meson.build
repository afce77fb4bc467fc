hosted_sources += files(
  'document.c',
  'file.c',
  'input.c',
  'json.c',
  'loader.c',
  'section.c',
  'text.c',
  'xml.c',
  'yaml.c',
)

expat = dependency('expat', required: get_option('xml'))
hosted_sources += files(expat.found() ? 'with_expat.c' : 'without_expat.c')
library_dependencies += expat

# It is part of the C library, except on Windows.
library_dependencies += dependency('iconv')
