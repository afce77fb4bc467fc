name: An action that does not look where it goes
agent:
  flow: {entry: roam, states: {roam: {class: Roam, curveDeg: 0, transitions: {completed: {to: roam}}}}}
robot: ../../reflexes/robot.yml
start: {at: [0, 0], yawDeg: 0}
duration: 20s
cases:
  - name: is not driven against its bumper
    world: {room: [-1, -1, 1, 1]}
    expect:
      - reach: {frontBumper: true}
      - never: {frontBumper: true, commandedSpeed: {min: 0.001}}
  - name: is not driven over a cliff
    home: {cliffs: [[1, -2, 2, 2]]}
    expect:
      - never: {fallen: true}
      - end: {frontBlocked: true, commandedSpeed: 0, x: {min: 0.8}}
