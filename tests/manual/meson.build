list_actions = executable(
  'list-actions',
  meson.project_source_root() / 'scripts/schemas/list_actions.c',
  dependencies: [fsmbot_described_dep, jansson],
)

# The system's packages of jsonschema and PyYAML serve the system's own Python.
system_python = find_program('/usr/bin/python3', 'python3')

foreach name : ['test_walkthroughs', 'test_pages', 'test_schemas', 'test_schemas_against_loaders']
  test(
    name,
    system_python,
    args: files('../support/support.py', name + '.py'),
    depends: [fsmbot_command, list_actions],
    protocol: 'tap',
    env: test_environment,
    timeout: 600,
  )
endforeach
