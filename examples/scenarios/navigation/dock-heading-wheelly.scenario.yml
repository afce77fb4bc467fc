name: remembers the dock, and has its heading back when it next leaves
agent: errand.yml
robot: ../../robots/wheelly.yml
world:
  room: [-0.3, -1, 4, 2.5]
  boxes: [[-0.3, 1.2, 0.6, 2.5]]
home: {charger: {at: [0, 0]}}
noise: {drift: 0.005}
seeds: 1-100
pass: 90%
duration: 15min
until: done
expect:
  - end: {state: done, signals: {onCharger: 0}, yawErrorDeg: {max: 10}, poseError: {max: 0.12}}
