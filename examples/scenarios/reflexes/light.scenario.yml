name: Light
agent: wanderer.yml
robot: ../../reflexes/robot.yml
start: {at: [0, 0], yawDeg: 0}
world: {room: [-5, -5, 5, 5]}
home: {levelNoise: 0.01}
seeds: 1-10
duration: 15s
cases:
  - name: it remarks when the light goes out and comes on
    events: [{at: 2s, for: 5s, signals: {light: 0}}]
    expect:
      - reach: {state: light, cue: whoTurnedOutTheLight}
        after: 2s
        by: 2s
      - then: {state: light, speed: 0}
      - then: wander
      - then: {cue: blink}
        after: 7s
        by: 7s
      - end: wander
  - name: dusk is no surprise
    home: {signals: {light: 0.8}}
    events:
      - {at: 3s, signals: {light: 0.6}}
      - {at: 6s, signals: {light: 0.4}}
      - {at: 9s, signals: {light: 0.2}}
    expect:
      - never: light
  - name: it turns back from the shade
    home: {zones: [{area: [1, -5, 5, 5], signals: {light: 0.3}}]}
    expect:
      - reach: {x: {min: 1}}
      - never: {x: {min: 1.3}}
      - end: {x: {max: 0.5}}
