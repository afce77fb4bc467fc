name: Held off the floor, it whimpers, tries to reverse and turns about
agent: wanderer.yml
robot: ../../reflexes/robot.yml
start: {at: [0, 0], yawDeg: 0}
world: {room: [-5, -5, 5, 5]}
seeds: 1-20
duration: 20s
events: [{at: 2s, for: 6s, signals: {pickedUp: 1}}]
expect:
  - never: stuck
    before: 5s
  - always: {commandedSpeed: 0} # In the air it sees a cliff at each end.
    after: 2.1s
    before: 7.9s
  - reach: {cue: whimper}
    by: 8s
  - then: reverse
  - then: turnAbout
  - end: {state: wander, yawDeg: {is: -138, within: 6}}
