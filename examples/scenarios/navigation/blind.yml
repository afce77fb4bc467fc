# A robot with bumpers and no range sensor.
class: Robot
radius: 0.12
track: 0.2
maxSpeed: 0.35
bumpers: true
errSigma: 0.05
