foreach later : ['0', '1']
  shared_module(
    'toy' + later,
    'toy_driver.c',
    c_args: '-DLATER=' + later,
    include_directories: public_include,
  )
endforeach
command_tests += files('test_plugin.py')

if gpiod.found()
  c_tests += {
    'name': 'raspberry-pi',
    'sources': files('test_raspberry_pi.c') + raspberry_pi_source,
    'dependencies': gpiod.partial_dependency(compile_args: true),
  }
endif

if has_wheelly
  c_tests += {'name': 'wheelly', 'sources': files('test_driver.c'), 'dependencies': fsmbot_wheelly_dep}
endif
if has_mqtt
  executable(
    'hunt',
    'hunt.c',
    files('../../tools/common/cli.c', '../../tools/common/json.c'),
    dependencies: emulator_dep,
  )
  command_tests += files('test_hunt.py', 'test_links.py')
endif
