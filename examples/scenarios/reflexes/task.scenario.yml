name: A task outranks the plan, and gives way to a reflex
agent: wanderer.yml
robot: ../../reflexes/robot.yml
world: {room: [-5, -5, 5, 5]}
duration: 5s
events:
  - {at: 1s, variables: {task: tellTime}}
  - {at: 1.5s, signals: {sound: 1}}
expect:
  - reach: {state: tellTime, cue: time}
  - then: sound
  - then: tellTime
  - never: wander
    after: 1.05s
    before: 2.8s
  - end: wander
