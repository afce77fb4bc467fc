name: It remarks on a change of mood, once
agent: wanderer.yml
robot: ../../reflexes/robot.yml
world: {room: [-5, -5, 5, 5]}
duration: 10s
events:
  - {at: 1s, variables: {mood: 0.3}}
  - {at: 2s, variables: {mood: 0.8}}
  - {at: 6s, variables: {mood: -0.5}}
expect:
  - never: moodSwing
    before: 2s
  - reach: {state: moodSwing, cue: hum}
    by: 2.1s
  - always: wander
    after: 3.2s
    before: 6s
  - then: {state: moodSwing, cue: sigh}
    by: 6.1s
  - end: wander
