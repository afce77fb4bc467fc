# Without bumpers, a lidar's point within `stopGap` would block the way to a dock at a wall.
class: Robot
radius: 0.12
track: 0.18
maxSpeed: 0.4
bumpers: true
scanners:
  - {fovDeg: 360, beams: 450, rateHz: 10, reach: 12}
