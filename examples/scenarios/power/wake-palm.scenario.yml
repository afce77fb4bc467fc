# Sleep in a palm, column by column of the wake table. Each cause comes at 20 s.
libraries: [../../power]
agent:
  behavior: PowerManagement
world: {room: [-2, -2, 2, 2]}
home:
  charger: {at: [0, 0]}
  ownSignals: {remoteOverride: 0, timer: 0, jolt: 0, poke: 0, inPalm: 1}
  signals: {light: 0, pickedUp: 1}
events:
  - {at: 0s, variables: {sleepDebt: 1}}
duration: 30s
expect:
  - {always: HeldInPalmSleep, after: 15s, before: 19.9s}

cases:
  - name: sleep in a palm lasts while nothing happens
    expect: [{always: HeldInPalmSleep, after: 20s}]

  - name: a remote override ends sleep in a palm
    events: [{at: 20s, for: 2s, signals: {remoteOverride: 1}}]
    expect:
      - {reach: {state: RemoteOverride, variables: {asleep: false}}, by: 20s}
      - {always: Awake, after: 22s}

  - name: being taken out of the hand ends sleep in a palm
    events: [{at: 20s, signals: {inPalm: 0}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: outOfPalm}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a timer ends sleep in a palm
    events: [{at: 20s, for: 1s, signals: {timer: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: timer}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a voice command ends sleep in a palm
    events: [{at: 20s, for: 1s, signals: {voice: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: voice}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a touch ends sleep in a palm
    events: [{at: 20s, for: 1s, signals: {touch: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: touch}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a jolt ends sleep in a palm
    events: [{at: 20s, for: 1s, signals: {jolt: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: jolt}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a poke does not end sleep in a palm
    events: [{at: 20s, for: 1s, signals: {poke: 1}}]
    expect: [{always: HeldInPalmSleep, after: 20s}]

  - name: a sound does not end sleep in a palm
    events: [{at: 20s, for: 1s, signals: {sound: 0.5}}]
    expect: [{always: HeldInPalmSleep, after: 20s}]

  - name: the lights coming on does not end sleep in a palm
    events: [{at: 20s, for: 1s, signals: {light: 0.9}}]
    expect: [{always: HeldInPalmSleep, after: 20s}]
