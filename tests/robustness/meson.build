command_tests += files(
  'test_limits.py',
  'test_nothing_lost.py',
  'test_reports.py',
  'test_saved_forms.py',
  'test_slips.py',
)

public_calls = custom_target(
  output: 'calls.inc',
  command: [python, files('list_calls.py'), meson.project_source_root() / 'include/fsmbot', '@OUTPUT@', '@DEPFILE@'],
  depfile: 'calls.d',
)
c_tests += {
  'name': 'robustness',
  'sources': [files('test_every_function.c', 'test_host.c'), public_calls],
}

errands = static_library(
  'errands',
  ['errands.c'] + (has_mqtt ? ['wheelly_errand.c'] : []),
  c_args: has_mqtt ? '-DHAS_MQTT' : [],
  link_with: has_mqtt ? libfsmbot_wheelly : [],
  dependencies: test_support,
)
foreach name : ['heap', 'threads']
  c_tests += {
    'name': name,
    'sources': files('test_@0@.c'.format(name)),
    'dependencies': declare_dependency(link_with: errands, dependencies: dependency('threads')),
  }
endforeach

# scripts/fuzz builds this with clang. Other builds only list it, for the linter.
if has_mqtt and microhttpd.found()
  command_parts = []
  foreach file : tool_sources
    if import('fs').name(file) != 'main.c'
      command_parts += file
    endif
  endforeach
  executable(
    'fuzzer',
    files(
      'bundle.c',
      'fuzz/behaviours.c',
      'fuzz/command.c',
      'fuzz/files.c',
      'fuzz/http.c',
      'fuzz/lidar.c',
      'fuzz/logs.c',
      'fuzz/main.c',
      'fuzz/saved.c',
      'fuzz/wire.c',
    ),
    # Damage to a compressed chunk would never reach the code that reads its items and frames.
    without_zstd_source,
    objects: fsmbot_command.extract_objects(command_parts),
    include_directories: tool_include,
    dependencies: tool_dependencies,
    c_args: '-DFUZZ_RECORDING="@0@"'.format(meson.current_source_dir() / '../compatibility/version-1.mcap'),
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif

soak_tests += ['heap', 'test_limits', 'test_saved_forms']
