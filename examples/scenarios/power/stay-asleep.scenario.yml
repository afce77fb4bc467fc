# From 10 s to 25 s something keeps the robot asleep on its charger. At 20 s everything tries to wake
# it, and at 28 s a touch does.
libraries: [../../power]
agent: {behavior: PowerManagement}
world: {room: [-2, -2, 2, 2]}
home:
  charger: {at: [0, 0]}
  ownSignals: {remoteOverride: 0, timer: 0, jolt: 0, poke: 0}
  signals: {light: 0}
events:
  - {at: 0s, variables: {sleepDebt: 1}}
  - at: 20s
    for: 2s
    signals: {touch: 1, voice: 1, timer: 1, jolt: 1, poke: 1, sound: 1, light: 1, remoteOverride: 1}
  - {at: 28s, for: 1s, signals: {touch: 1}}
duration: 30s
expect:
  - {always: Asleep, after: 5s, before: 27.9s}
  - {reach: {cue: WakeUp}, after: 28s, by: 28s}

cases:
  - name: a low battery keeps it asleep
    events: [{at: 10s, for: 15s, signals: {battery: 0.1}}]
  - name: a high temperature keeps it asleep
    home: {heat: {chargingLimit: 80}}
    events: [{at: 10s, for: 15s, signals: {temperature: 65}}]
  - name: being too hot to charge keeps it asleep
    events: [{at: 10s, for: 15s, signals: {temperature: 50}}]
  - name: a low battery keeps it in deep sleep too
    agent: {settings: {lightSleepTime_ms: 1000}}
    events: [{at: 10s, for: 15s, signals: {battery: 0.1}}]
    expect: [{reach: DeepSleep, by: 5s}]
