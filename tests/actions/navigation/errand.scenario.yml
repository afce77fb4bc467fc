# NavigateToPose with a lidar and no map, in two rooms that a gap of 0.6 m joins.
agent: ../../../examples/navigation/go.xml
robot: ../../../examples/robots/lidar.yml
world:
  room: [-3, -2, 3, 3]
  walls: [[-3, 1, -0.05, 1], [0.65, 1, 3, 1]]
  boxes: [[2, -2, 3, -1]]
start: {at: [-1.5, -1], spread: 0.3, spreadDeg: 180}
variables: {goal: "-2;2"}
duration: 3min
until: {variables: {code: {min: 0}}}
expect:
  - end: {contacts: 0}
cases:
  - name: it passes the gap, and ends at the heading
    variables: {goal: "-2;2;1.5708"}
    expect:
      - end: {outcome: success, near: [-2, 2], within: 0.15, yawDeg: {is: 90, within: 6}}
      - end: {distance: {max: 7.5}}
  - name: a start and a goal at a wall
    start: {at: [-2.8, -1.8], spread: 0}
    variables: {goal: "2.93;0"}
    expect: [end: {outcome: success, near: [2.93, 0], within: 0.27}]
  - name: it waits for a door to open
    doors: [{from: [0, 1], to: [0.6, 1], closesAt: 3s, closedFor: 40s}]
    expect: [end: {outcome: success, near: [-2, 2], within: 0.15}]
  - name: a locked door
    doors: [{from: [0, 1], to: [0.6, 1]}]
    expect: [{reach: {outcome: failure, variables: {code: 208}}, by: 130s}]
  - name: someone stands at the goal
    people: [{route: [[-2, 2]]}]
    expect: [{reach: {outcome: failure, variables: {code: 206}}, by: 130s}]
  - name: a goal off the map
    variables: {goal: "500;0"}
    expect: [{reach: {outcome: failure, variables: {code: 204}}, by: 1s}]
  - name: the goal changes
    events: [{at: 4s, variables: {goal: [1, -1]}}]
    expect: [end: {outcome: success, near: [1, -1], within: 0.15}]
  - name: someone walks across the way
    people: [{route: [[-0.5, -1.5], [-0.5, 0.5]], speed: 0.4}]
    expect: [end: {outcome: success, near: [-2, 2], within: 0.15}]
