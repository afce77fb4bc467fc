core_sources += files('compiled.c')
hosted_sources += files('compile.c', 'source.c', 'write_settings.c', 'write_tables.c')

release_header = configure_file(
  input: 'release.h.in',
  output: 'release.h',
  configuration: {'RELEASE': meson.project_version().underscorify()},
)
