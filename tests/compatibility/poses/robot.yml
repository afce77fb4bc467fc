# A simulated Wheelly with a sonar on its head, in a 10 m room with ten obstacles and one label.
class: SimRobot
mapSeed: 4
numObstacles: 10
numLabels: 1
errSensor: 0.05
errSigma: 0.05
maxAngularSpeed: 15
maxRadarDistance: 2
