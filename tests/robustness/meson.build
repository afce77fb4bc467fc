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
      'fuzz/files.c',
      'fuzz/http.c',
      'fuzz/main.c',
      'fuzz/wire.c',
    ),
    objects: fsmbot_command.extract_objects(command_parts),
    include_directories: tool_include,
    dependencies: tool_dependencies,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif
