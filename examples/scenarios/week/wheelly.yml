# A Wheelly whose host steps twice a second, as its sonar and its odometry report.
class: SimRobot
interval: 500
maxAngularSpeed: 15
errSensor: 0.05
errSigma: 0.05
odometryDrift: 0.005
