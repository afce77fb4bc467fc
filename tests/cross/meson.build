# Each of these tests builds the library anew, so they are a project of their own: see scripts/cross.
project('libfsmbot-cross')

python = find_program('python3')
support = meson.current_source_dir() / '../support'

# The slowest come first.
foreach name : ['targets', 'installs', 'windows', 'subproject']
  test(
    name,
    python,
    args: [support / 'support.py', files('test_@0@.py'.format(name))],
    env: {'PYTHONPATH': support, 'PYTHONDONTWRITEBYTECODE': '1'},
    protocol: 'tap',
    timeout: 900,
  )
endforeach
