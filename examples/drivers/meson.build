if has_wheelly
  executable('wheelly', '../wheelly.c', dependencies: fsmbot_wheelly_dep)
endif

# libgpiod 2 has another interface.
gpiod = dependency('libgpiod', version: ['>=1.5', '<2'], required: get_option('gpio'))
raspberry_pi_source = files('raspberry_pi.c')
if gpiod.found()
  shared_module(
    'raspberry-pi',
    raspberry_pi_source,
    name_prefix: '',
    dependencies: [fsmbot_dep, gpiod, maths],
  )
endif
