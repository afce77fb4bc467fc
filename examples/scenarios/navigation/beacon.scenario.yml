name: passing the dock's beacon keeps the position true there
agent: beacon.xml
robot: ../../robots/wheelly.yml
world: {room: [-6, -6, 8, 8]}
start: {yawDeg: 0}
home:
  charger: {at: [1.2, -0.2]}
noise: {drift: 0.005}
seeds: 1-20
pass: 90%
duration: 10min
until: {distance: {min: 80}}
expect:
  - reach: {near: [1.2, -0.2], within: 0.4}
    after: 5min
  - never: {near: [1.2, -0.2], within: 0.4, poseError: {min: 0.3}}
