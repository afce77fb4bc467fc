list_actions = executable(
  'list-actions',
  meson.project_source_root() / 'scripts/schemas/list_actions.c',
  dependencies: [fsmbot_described_dep, jansson],
)

list_settings = executable(
  'list-settings',
  meson.project_source_root() / 'scripts/schemas/list_settings.c',
  dependencies: [fsmbot_internal_dep, jansson],
)
helper_programs += [list_actions, list_settings]

command_tests += files(
  'test_actions_page.py',
  'test_pages.py',
  'test_schemas.py',
  'test_schemas_against_loaders.py',
  'test_walkthroughs.py',
)
