name: FollowPath on a straight path
agent: follow.xml
robot: ../../robots/lidar.yml
start: {at: [0, 0], yawDeg: 0}
seeds: 1-3
duration: 25s
cases:
  - name: steers round a box
    world: {room: [-1, -2, 5, 2], boxes: [[1.6, -0.3, 2.2, 0.2]]}
    expect:
      - end: {outcome: success, near: [4, 0], within: 0.15, yawDeg: {min: 85, max: 95}, contacts: 0}
  - name: gives up before a wall
    world: {room: [-1, -2, 5, 2], walls: [[3, -2, 3, 2]]}
    expect:
      - end: {outcome: failure, x: {min: 2.4}, contacts: 0}
