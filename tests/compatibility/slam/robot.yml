class: Robot
radius: 0.12
track: 0.18
maxSpeed: 0.4
scanners: [{fovDeg: 360, beams: 90, rateHz: 10, reach: 3}]
errSensor: 0.01
numObstacles: 20
mapSeed: 4
