# The robot passes a door, sees it close, and is out of its sight when it opens again.
agent: there-and-back.xml
robot: ../../../examples/robots/lidar.yml
world:
  room: [-3, -2, 3, 4]
  walls: [[-3, 1, -0.05, 1], [0.85, 1, 3, 1], [-3, 2.5, 1.5, 2.5]]
doors: [{from: [0, 1], to: [0.8, 1], closesAt: 7s, closedFor: 15s}]
start: {at: [0.4, -0.5], yawDeg: 90}
duration: 2min
until: {outcome: success}
expect:
  - end: {outcome: success, near: [0.4, -0.5], within: 0.15, contacts: 0}
