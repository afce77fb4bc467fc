name: a doorway gives the heading back
agent: doorway.yml
robot: ../../robots/three-sonars.yml
world:
  room: [-3, -2.5, 3, 2.5]
  walls: [[-3, 0, -0.4, 0], [0.4, 0, 3, 0]]
start: {at: [0, -0.9], spread: 0.2}
noise: {drift: 0.005}
seeds: 1-20
duration: 7min
until: done
expect:
  - end: {state: done, variables: {check.matches: 1}, yawErrorDeg: {max: 6}, poseError: {max: 0.1}}
