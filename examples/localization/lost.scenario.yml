# A robot that does not know where it is finds itself, and then goes on with its errand.
agent: errand.xml
robot: ../robots/lidar.yml
world: house.yaml
map: house.yaml
start: {at: [-3, 0], spreadDeg: 180}
duration: 3min
until: {outcome: success}
expect:
  - end: {outcome: success, near: [3.8, 3.4], within: 0.2}
  - never: {contacts: {min: 1}}
cases:
  - name: switched on anywhere
    start: {lost: true}
    expect: [reach: {lost: true}]
  - name: carried to another room
    events:
      - {at: 5s, carry: {to: [-2.6, -1.9], turnDeg: 70}}
