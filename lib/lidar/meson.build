core_sources += files('ldrobot.c', 'parser.c', 'rplidar.c')

if host_machine.system() != 'windows'
  hosted_sources += files('baud.c', 'serial.c')
endif
