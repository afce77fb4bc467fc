check = dependency('check', version: '>=0.13', required: get_option('tests'))
python = find_program('python3', required: get_option('tests'))
if not (check.found() and python.found() and jansson.found() and get_option('examples'))
  subdir_done()
endif

test_support = declare_dependency(
  include_directories: include_directories('support'),
  link_with: static_library(
    'test-support',
    'support/bench_robot.c',
    'support/test.c',
    c_args: '-DEXAMPLES_FOLDER="@0@"'.format(meson.project_source_root() / 'examples'),
    dependencies: [check, fsmbot_internal_dep],
  ),
  dependencies: [check, fsmbot_internal_dep],
)

test_environment = {
  'FSMBOT_BUILD': meson.project_build_root(),
  'FSMBOT_SLOW_BUILD': (get_option('b_sanitize') != 'none' or get_option('optimization') == '0').to_string(),
  'PYTHONPATH': meson.current_source_dir() / 'support',
  'PYTHONDONTWRITEBYTECODE': '1',
}

# Each folder adds to these: {'name', 'sources', 'dependencies' (optional)}, and Python files.
c_tests = []
command_tests = []
# Programs that the Python files run, given like `c_tests`.
command_helpers = []

# These mirror lib/ and tools/.
subdir('base')
subdir('script')
subdir('map')
subdir('planning')
subdir('localization')
subdir('control')
subdir('robot')
subdir('engine')
subdir('builder')
subdir('actions')
subdir('sim')
subdir('load')
subdir('snapshot')
subdir('codegen')
subdir('record')
subdir('scenario')
subdir('objective')
subdir('wheelly')
subdir('tools')

# These cut across them.
subdir('abi')
subdir('compatibility')
subdir('manual')
subdir('robustness')
command_tests += files('cross/test_packaging.py')

foreach each : c_tests
  program = executable(
    'test-' + each['name'],
    each['sources'],
    dependencies: [test_support, each.get('dependencies', [])],
  )
  test(each['name'], program, protocol: 'tap', env: test_environment, timeout: 600)
endforeach

helper_programs = []
foreach each : command_helpers
  helper_programs += executable(
    each['name'],
    each['sources'],
    dependencies: [fsmbot_internal_dep, each.get('dependencies', [])],
  )
endforeach

foreach file : command_tests
  test(
    import('fs').stem(file),
    python,
    args: [files('support/support.py'), file],
    depends: [fsmbot_command, helper_programs],
    protocol: 'tap',
    env: test_environment,
    timeout: 600,
  )
endforeach
