# NavigateToPose on the saved map of a furnished house.
agent: ../../../examples/navigation/go.xml
robot: ../../../examples/robots/lidar.yml
world: ../../../examples/localization/house.yaml
map: ../../../examples/vacuum/home.yaml
start: {at: [-3, 0], spreadDeg: 180}
duration: 4min
until: {variables: {code: {min: 0}}}
cases:
  - name: a room by its name
    variables: {goal: kitchen}
    expect: [end: {outcome: success, near: [0, -2], within: 0.15, contacts: 0}]
  - name: a misspelt name
    variables: {goal: kichen}
    expect: [end: {variables: {why: "the map has no place 'kichen'; did you mean 'kitchen'?"}}]
  - name: a goal in a keep-out zone
    variables: {goal: "0.6;-4.1"}
    expect: [{reach: {variables: {why: the goal is in a keep-out zone}}, by: 15s}]
  - name: it is carried to another room on the way
    variables: {goal: "3.8;3.4"}
    events: [{at: 5s, carry: {to: [-2.6, -1.9], turnDeg: 70}}]
    expect: [end: {outcome: success, near: [3.8, 3.4], within: 0.2}]
  - name: it does not know where it starts
    variables: {goal: "3.8;3.4"}
    start: {lost: true}
    expect: [reach: {lost: true}, end: {outcome: success, near: [3.8, 3.4], within: 0.2}]
  - name: three sonars
    robot: ../../../examples/robots/three-sonars.yml
    map: ../../../examples/localization/house.yaml
    variables: {goal: "3.8;3.4"}
    expect: [end: {outcome: success, near: [3.8, 3.4], within: 0.3}]
