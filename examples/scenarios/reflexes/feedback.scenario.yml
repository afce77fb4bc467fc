name: Feedback moves the priority of the reflex that has just run
agent: wanderer.yml
robot: ../../reflexes/robot.yml
start: {at: [0, 0], yawDeg: 0}
world: {room: [-5, -5, 5, 5]}
duration: 9s
cases:
  - name: a stroke after a sound
    events: [{at: 1s, signals: {sound: 1}}, {at: 3s, signals: {touch: 1}}]
    expect:
      - reach: {cue: purr}
      - end: {variables: {sound.priority: 36, avoid.priority: 20, comfort: {is: 0.5, within: 0.01}}}
  - name: a stroke that comes too late
    events: [{at: 1s, signals: {sound: 1}}, {at: 5s, signals: {touch: 1}}]
    expect: [{end: {variables: {sound.priority: 30}}}]
  - name: a stroke after avoiding
    world: {posts: [{at: [0.7, 0.25], radius: 0.1}]}
    events: [{at: 4s, signals: {touch: 1}}]
    expect: [{end: {variables: {avoid.priority: 26}}}]
  - name: a stroke after a bump
    agent: {behavior: ../../reflexes/pet.yml, settings: {whim: 0, plan: {behaviorClass: BackUp, backup_dist: 5, backup_speed: 0.1}}}
    world: {boxes: [[-1, -1, -0.22, 1]]}
    events: [{at: 2s, signals: {touch: 1}}]
    expect: [{end: {variables: {bump.priority: 62}}}]
  - name: a scolding when stuck
    events: [{at: 0s, signals: {pickedUp: 1}}, {at: 7s, variables: {feedback: -1}}]
    expect: [{end: {variables: {stuck.priority: 48}}}]
  - name: a scolding after the light
    events: [{at: 1s, signals: {light: 0}}, {at: 2s, variables: {feedback: -1}}]
    expect: [{end: {variables: {light.priority: 7}}}]
  - name: a scolding for sighing
    events: [{at: 1s, variables: {mood: -1}}, {at: 2s, variables: {feedback: -1}}]
    expect: [{end: {variables: {moodSwing.priority: 2}}}]
