name: With avoidance above sound, the turn is not interrupted
agent: wanderer.yml
robot: ../../reflexes/robot.yml
start: {at: [0, 0], yawDeg: 0}
world: {posts: [{at: [0.7, 0.25], radius: 0.1}]}
seeds: 1-20
duration: 7s
expect:
  - never: {state: sound, yawDeg: {is: -23, within: 20}}
cases:
  - name: the host raises avoidance
    events:
      - {at: 0s, variables: {avoid.priority: 35}}
      - {at: 2.3s, for: 200ms, signals: {sound: 1}}
    expect:
      - reach: {state: turnAway, variables: {sound.time: 2300}}
      - then: {state: sound, yawDeg: {is: -48, within: 5}}
  - name: it was scolded twice for minding a sound
    events:
      - {at: 100ms, for: 200ms, signals: {sound: 1}}
      - {at: 400ms, variables: {feedback: -1}}
      - {at: 600ms, variables: {feedback: -1}}
      - {at: 3.15s, for: 200ms, signals: {sound: 1}}
    expect:
      - reach: {state: turnAway, variables: {sound.time: 3150, sound.priority: 18}}
      - then: {state: sound, yawDeg: {is: -48, within: 5}}
