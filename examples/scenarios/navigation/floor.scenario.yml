name: the edges of carpets that it is told of keep the pose true
agent: floor.xml
robot: ../../robots/wheelly.yml
world: {room: [-6, -6, 8, 8]}
start: {yawDeg: 0}
home:
  levelNoise: 0.03
  zones:
    - {area: [1, -6, 8, 1], signals: {floor: 1}}
    - {area: [-6, 1, 1, 8], signals: {floor: 1}}
noise: {drift: 0.005}
seeds: 1-20
pass: 90%
duration: 10min
until: {distance: {min: 80}}
expect:
  - end: {distance: {min: 80}, poseError: {max: 0.3}, variables: {matches: {min: 20}}}
