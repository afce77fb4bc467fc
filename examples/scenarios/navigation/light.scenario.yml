name: changes of light that it learns on the first lap keep the pose near
agent: light.xml
robot: ../../robots/three-sonars.yml
world: {room: [-6, -6, 8, 8]}
start: {yawDeg: 0}
home:
  levelNoise: 0.03
  zones:
    - {area: [1, -6, 8, 1], signals: {light: 0.9}}
    - {area: [-6, 1, 1, 8], signals: {light: 0.9}}
noise: {drift: 0.005}
seeds: 1-20
pass: 90%
duration: 10min
until: {distance: {min: 80}}
expect:
  - end: {distance: {min: 80}, poseError: {max: 0.3}, variables: {matches: {min: 20}}}
