name: A loud sound interrupts the turn, which then ends 45 degrees from the first heading
agent: wanderer.yml
robot: ../../reflexes/robot.yml
start: {at: [0, 0], yawDeg: 0}
world: {posts: [{at: [0.7, 0.25], radius: 0.1}]}
seeds: 1-20
duration: 5s
events:
  - {at: 2.3s, for: 200ms, signals: {sound: 1}}
expect:
  - reach: avoid
    by: 2.25s
  - always: sound
    after: 2.3s
    before: 3s
  - never: turnAway
    after: 2.3s
    before: 3s
cases:
  - name: in a good mood
    events: [{at: 0s, variables: {mood: 0.3}}]
    expect:
      - reach: {cue: whatWasThat}
      - then: {state: sound, speed: 0, yawDeg: {is: -22, within: 19}}
        after: 3s
      - then: {state: turnAway, variables: {avoid.yawDeg: {is: 0, within: 2}}}
      - then: wander
      - never: {state: wander, yawDeg: {is: -23, within: 20}}
      - end: {state: wander, yawDeg: {is: -48, within: 5}}
      - never: {cue: grumble}
  - name: in a bad mood, across the wrap
    start: {yawDeg: -160}
    world: {posts: [{at: [-0.572, -0.474], radius: 0.1}]}
    events: [{at: 0s, variables: {mood: -0.3}}]
    expect:
      - reach: {cue: grumble}
      - then: {state: turnAway, variables: {avoid.yawDeg: {is: -160, within: 2}}}
      - never: {state: wander, yawDeg: {is: 177, within: 20}}
      - end: {state: wander, yawDeg: {is: 152, within: 5}}
      - never: {cue: whatWasThat}
