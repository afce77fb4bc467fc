# Explore with a lidar, in two rooms and a closet whose slit is too narrow for the robot.
agent: ../../../examples/navigation/explore.xml
robot: ../../../examples/robots/lidar.yml
world:
  room: [-3, -2, 3, 3]
  walls: [[-3, 1, -0.05, 1], [0.65, 1, 3, 1], [1.5, -2, 1.5, -0.6], [1.5, -0.3, 1.5, 1]]
  boxes: [[-2, 1.8, -1, 2.3]]
start: {at: [-1.5, -1], spread: 0.3, spreadDeg: 180}
floor: {room: 0.3}
duration: 3min
until: {outcome: success}
expect:
  - end: {outcome: success, contacts: 0, mapped: {min: 0.98}, trueWalls: {min: 0.95}}
  - end: {variables: {missed: {min: 1, max: 6}}}
cases:
  - name: it maps what it can reach
    expect: [end: {distance: {max: 20}}]
  - name: a door shuts for a while
    doors: [{from: [0, 1], to: [0.6, 1], closesAt: 3s, closedFor: 10s}]
