# The battery is low from the start, and the robot has been told where its charger is.
libraries: [../../power]
agent:
  behavior: PowerManagement
  settings: {dock: [3, 0], dockingTime_ms: 300000}
robot: ../../robots/three-sonars.yml
world: {room: [-1, -2, 4, 2]}
start: {at: [0, 0], yawDeg: 0, spread: 0.2, spreadDeg: 180}
home:
  charger: {at: [3, 0]}
  signals: {battery: 0.15}
seeds: 1-5
duration: 6min
expect:
  - never: {fallen: true}

cases:
  - name: it stops at a cliff, backs off and goes round
    home: {cliffs: [[1.2, -0.6, 1.6, 0.6]]}
    until: WaitOnCharger
    expect:
      - reach: {state: PhysicalReaction, signals: {cliff: 1}}
      - then: {state: PhysicalReaction, speed: {max: -0.02}}
      - never: {state: GoToDock, signals: {cliff: 1}}
      - end: {state: WaitOnCharger, signals: {charging: 1}}

  - name: a cliff across the whole room ends in power-off, on this side
    home: {cliffs: [[1.2, -2, 1.6, 2]]}
    until: {powerOff: true}
    expect:
      - reach: PhysicalReaction
      - end: {powerOff: true, x: {max: 1.2}}

  - name: a dock behind a wall ends in power-off
    world: {walls: [[1.5, -2, 1.5, 2]]}
    until: {powerOff: true}
    expect:
      - reach: GoHome
      - then: {state: GiveUp, cue: anim_power_onoff_01}
      - {then: {powerOff: true, signals: {battery: {min: 0.1}}}, by: 305s}
