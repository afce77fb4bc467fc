# A vacuum robot with a slow, coarse lidar. Its host steps five times a second.
class: Robot
radius: 0.17
track: 0.23
maxSpeed: 0.3
scanners:
  - {fovDeg: 360, beams: 240, rateHz: 5, reach: 8}

# The rest is for the simulator.
interval: 200
errSensor: 0.01
errSigma: 0.02
odometryDrift: 0.005
wheelError: 0.01
