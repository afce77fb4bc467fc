# Light sleep, column by column of the wake table. Each cause comes at 20 s.
libraries: [../../power]
agent:
  behavior: PowerManagement
world: {room: [-2, -2, 2, 2]}
home:
  charger: {at: [0, 0]}
  ownSignals: {remoteOverride: 0, timer: 0, jolt: 0, poke: 0, powerSave: 0}
  signals: {light: 0}
events:
  - {at: 0s, variables: {sleepDebt: 1}}
duration: 30s
expect:
  - {always: LightSleep, after: 15s, before: 19.9s}

cases:
  - name: light sleep lasts while nothing happens
    expect: [{always: LightSleep, after: 20s}]

  - name: a remote override ends light sleep
    events: [{at: 20s, for: 2s, signals: {remoteOverride: 1}}]
    expect:
      - {reach: {state: RemoteOverride, variables: {asleep: false}}, by: 20s}
      - {always: Awake, after: 22s}

  - name: being picked up ends light sleep
    events: [{at: 20s, for: 1s, signals: {pickedUp: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: pickedUp}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a timer ends light sleep
    events: [{at: 20s, for: 1s, signals: {timer: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: timer}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a voice command ends light sleep
    events: [{at: 20s, for: 1s, signals: {voice: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: voice}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a touch ends light sleep
    events: [{at: 20s, for: 1s, signals: {touch: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: touch}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a jolt ends light sleep
    events: [{at: 20s, for: 1s, signals: {jolt: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: jolt}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a poke ends light sleep
    events: [{at: 20s, for: 1s, signals: {poke: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: poke}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a sound ends light sleep
    events: [{at: 20s, for: 1s, signals: {sound: 0.5}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: sound}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: the lights coming on ends light sleep
    events: [{at: 20s, for: 1s, signals: {light: 0.9}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: lightsOn}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: in power save, light does not end light sleep
    events: [{at: 20s, signals: {light: 0.9, powerSave: 1}}]
    expect: [{always: LightSleep, after: 20s}]

  - name: a light that was already on does not end light sleep
    events: [{at: 0s, signals: {light: 0.9}}]
    expect: [{always: LightSleep, after: 20s}]

  - name: a faint sound does not end light sleep
    events: [{at: 20s, signals: {sound: 0.1}}]
    expect: [{always: LightSleep, after: 20s}]

  - name: a setting makes it hear a faint sound
    agent: {settings: {wakingSound: 0.05}}
    events: [{at: 20s, signals: {sound: 0.1}}]
    expect: [{reach: {variables: {wakeReason: sound}}, after: 20s, by: 20s}]

  - name: a decision list of one's own replaces the shipped one
    agent:
      settings:
        wakeReasons:
          - {conditionID: noise, conditionType: Signal, signal: sound, above: 0.2, holdTime_ms: 3000}
        palmSleepWakesOn: [noise]
        lightSleepWakesOn: [noise]
        deepSleepWakesOn: [noise]
    events: [{at: 20s, signals: {sound: 0.5, touch: 1}}]
    expect:
      - {always: LightSleep, after: 20s, before: 22.9s}
      - {reach: {variables: {wakeReason: noise}}, by: 23s}
