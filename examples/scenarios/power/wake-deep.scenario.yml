# Deep sleep, column by column of the wake table. Each cause comes at 20 s.
libraries: [../../power]
agent:
  behavior: PowerManagement
  settings: {lightSleepTime_ms: 5000}
world: {room: [-2, -2, 2, 2]}
home:
  charger: {at: [0, 0]}
  ownSignals: {remoteOverride: 0, timer: 0, jolt: 0, poke: 0}
  signals: {light: 0}
events:
  - {at: 0s, variables: {sleepDebt: 1}}
duration: 30s
expect:
  - {always: DeepSleep, after: 15s, before: 19.9s}

cases:
  - name: deep sleep lasts while nothing happens
    expect: [{always: DeepSleep, after: 20s}]

  - name: a remote override ends deep sleep
    events: [{at: 20s, for: 2s, signals: {remoteOverride: 1}}]
    expect:
      - {reach: {state: RemoteOverride, variables: {asleep: false}}, by: 20s}
      - {always: Awake, after: 22s}

  - name: being picked up ends deep sleep
    events: [{at: 20s, for: 1s, signals: {pickedUp: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: pickedUp}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a timer ends deep sleep
    events: [{at: 20s, for: 1s, signals: {timer: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: timer}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a voice command ends deep sleep
    events: [{at: 20s, for: 1s, signals: {voice: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: voice}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a touch ends deep sleep
    events: [{at: 20s, for: 1s, signals: {touch: 1}}]
    expect:
      - {reach: {cue: WakeUp, variables: {wakeReason: touch}}, after: 20s, by: 20s}
      - {always: Awake, after: 21s}

  - name: a jolt does not end deep sleep
    events: [{at: 20s, for: 1s, signals: {jolt: 1}}]
    expect: [{always: DeepSleep, after: 20s}]

  - name: a poke does not end deep sleep
    events: [{at: 20s, for: 1s, signals: {poke: 1}}]
    expect: [{always: DeepSleep, after: 20s}]

  - name: a sound does not end deep sleep
    events: [{at: 20s, for: 1s, signals: {sound: 0.5}}]
    expect: [{always: DeepSleep, after: 20s}]

  - name: the lights coming on does not end deep sleep
    events: [{at: 20s, for: 1s, signals: {light: 0.9}}]
    expect: [{always: DeepSleep, after: 20s}]
