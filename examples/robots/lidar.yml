# A small round robot whose only sensor is a lidar like LDROBOT's LD06. It has no bumpers.
class: Robot
radius: 0.12
track: 0.18
maxSpeed: 0.4
scanners:
  - {fovDeg: 360, beams: 450, rateHz: 10, reach: 12}

# The rest is for the simulator.
errSensor: 0.01
errSigma: 0.02
odometryDrift: 0.005
wheelError: 0.01
