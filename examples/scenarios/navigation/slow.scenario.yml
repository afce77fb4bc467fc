name: speed falls as uncertainty grows, down to a floor
agent: slow.xml
robot: ../../robots/three-sonars.yml
world: {room: [-6, -6, 10, 6]}
start: {yawDeg: 0}
noise: {drift: 0.005}
seeds: 1-10
duration: 60min
until: {uncertainty: {min: 0.95}}
expect:
  - reach: {uncertainty: {max: 0.05}, speed: {min: 0.3}}
  - then: {uncertainty: {min: 0.25}, speed: {min: 0.15}}
  - then: {uncertainty: {min: 0.5}, speed: {min: 0.1}}
  - then: {uncertainty: {min: 0.9}, speed: {min: 0.078}}
  - never: {uncertainty: {min: 0.25}, speed: {min: 0.18}}
  - never: {uncertainty: {min: 0.5}, speed: {min: 0.12}}
  - never: {uncertainty: {min: 0.9}, speed: {min: 0.082}}
