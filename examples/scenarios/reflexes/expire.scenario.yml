name: A loud sound comes during a bump
agent:
  behavior: ../../reflexes/pet.yml
  settings:
    whim: 0
    plan: {behaviorID: backIntoWall, behaviorClass: BackUp, backup_dist: 5, backup_speed: 0.1}
robot: ../../reflexes/robot.yml
start: {at: [0, 0], yawDeg: 0}
world: {boxes: [[-1, -1, -0.22, 1]]}
seeds: 1-20
duration: 5s
cases:
  - name: over a second before the bump ends, so it only costs comfort
    events: [{at: 1.5s, for: 200ms, signals: {sound: 1}}]
    expect:
      - always: bump
        after: 1.45s
        before: 2.55s
      - reach: {variables: {comfort: {min: 0.44}}}
        after: 1.4s
      - then: {variables: {comfort: {max: 0.36}, sound.time: 1500}}
      - then: backIntoWall
      - never: sound
  - name: under a second before the bump ends, so the remark follows
    events: [{at: 3s, for: 200ms, signals: {sound: 1}}]
    expect:
      - reach: {state: bump, variables: {sound.time: 3000}}
      - then: {state: sound, cue: grumble}
        by: 4s
