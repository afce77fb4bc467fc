# A camera and a sonar that both look straight ahead.
class: Robot
radius: 0.12
track: 0.2
maxSpeed: 0.35
camera: true
bumpers: true
sensors: [{x: 0.1, reach: 3}]
