name: five laps of four rooms, with checkpoints
agent: tour.xml
robot: ../../robots/three-sonars.yml
world:
  room: [-2.2, -2.2, 2.2, 2.2]
  walls:
    - [-2.2, 0, -1.5, 0]
    - [-0.7, 0, 0.7, 0]
    - [1.5, 0, 2.2, 0]
    - [0, -2.2, 0, -1.5]
    - [0, -0.7, 0, 0.7]
    - [0, 1.5, 0, 2.2]
start: {at: [1.1, -1.1], yawDeg: 90, spread: 0.1, spreadDeg: 10}
home:
  levelNoise: 0.03
  zones:
    - {area: [0, 0, 2.2, 2.2], signals: {floor: 1}}
    - {area: [-2.2, 0, 0, 2.2], signals: {light: 0.9}}
    - {area: [-2.2, -2.2, 0, 0], signals: {sound: 0.5}}
noise: {drift: 0.005}
seeds: 1-3
duration: 60min
until: {outcome: success}
expect:
  - end: {outcome: success, near: [1.1, -1.1], within: 0.5, poseError: {max: 0.5}}
