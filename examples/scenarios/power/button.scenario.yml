# The power button. Steps are short, so that 200 ms and 300 ms lie on either side of the 250.
libraries: [../../power]
agent: {behavior: PowerManagement}
world: {room: [-2, -2, 2, 2]}
step: 10ms
duration: 10s
expect:
  - {reach: {cue: InitialWakeUp}, by: 0s}
  - {never: {cue: InitialWakeUp}, after: 10ms}

cases:
  - name: held for 200 ms, it does nothing
    events: [{at: 3s, for: 200ms, signals: {button: 1}}]
    expect: [{always: Life, after: 1s}]

  - name: two short presses do not add up
    events:
      - {at: 3s, for: 200ms, signals: {button: 1}}
      - {at: 3250ms, for: 200ms, signals: {button: 1}}
    expect: [{always: Life, after: 1s}]

  - name: held for 300 ms, the robot begins to power off and comes back
    events: [{at: 3s, for: 300ms, signals: {button: 1}}]
    expect:
      - {never: PoweringOff, before: 3240ms}
      - {reach: {cue: anim_power_onoff_01}, by: 3250ms}
      - {then: {cue: anim_power_offon_01}, after: 3300ms, by: 3300ms}
      - {always: Life, after: 4300ms}
      - {never: {powerOff: true}}

  - name: held to the end, it cuts the power
    events: [{at: 3s, signals: {button: 1}}]
    expect:
      - {reach: {cue: anim_power_onoff_01}, by: 3250ms}
      - {never: {powerOff: true}, before: 5240ms}
      - {reach: {powerOff: true}, by: 5250ms}
      - {never: {cue: anim_power_offon_01}}

  - name: the hold time and the animation are settings
    agent: {settings: {powerButtonHeldToActivate_ms: 150, powerOffAnimName: goodbye}}
    events: [{at: 3s, for: 200ms, signals: {button: 1}}]
    expect: [{reach: {cue: goodbye}, after: 3150ms, by: 3150ms}]
