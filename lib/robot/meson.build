core_sources += files(
  'camera.c',
  'contacts.c',
  'description.c',
  'hardware.c',
  'lidar.c',
  'line_sensor.c',
  'motors.c',
  'odometry.c',
  'ranges.c',
  'robot.c',
  'settings.c',
  'sight.c',
)
