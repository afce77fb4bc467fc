class: SimRobot
mapSeed: 4
numObstacles: 3
numLabels: 1
