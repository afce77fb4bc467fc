library_sources += files(
  'comparisons.c',
  'conditions.c',
  'dispatch.c',
  'dispatchers.c',
  'implication.c',
  'leaves.c',
  'shadows.c',
  'watchers.c',
  'wrappers.c',
)
hosted_sources += files('list_file.c', 'list_ports.c', 'list_ranges.c', 'list_settings.c', 'list_sources.c')

builtin_actions += ['anim_sequence', 'idle', 'power_off']

# The last of the folders in which a priority list finds another.
data_folder = get_option('prefix') / get_option('datadir') / 'fsmbot'
library_arguments += '-DFSB_DATA_FOLDER="@0@"'.format(data_folder)
install_data(
  meson.project_source_root() / 'examples/power/PowerManagement.json',
  install_dir: get_option('datadir') / 'fsmbot',
)
