# What is installed beside the command.
share = get_option('prefix') / get_option('datadir')

install_data(
  'completion.sh',
  rename: 'fsmbot',
  install_dir: share / 'bash-completion/completions',
)

install_subdir('../../doc', install_dir: share / 'doc/libfsmbot', strip_directory: true)

example_builds = ['meson.build']
foreach folder : ['drivers', 'maze', 'microcontroller', 'objectives', 'trees']
  example_builds += folder / 'meson.build'
endforeach
install_subdir('../../examples', install_dir: share / 'fsmbot', exclude_files: example_builds)

# The page is made by running the command.
man_page_python = find_program('python3', required: false)
if man_page_python.found() and not meson.is_cross_build()
  custom_target(
    output: 'fsmbot.1',
    command: [man_page_python, files('make_man_page.py'), fsmbot_command, share],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
