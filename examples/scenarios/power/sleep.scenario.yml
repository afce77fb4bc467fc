# The reasons to sleep, on a robot that tires in 5 minutes and is rested in 2.
libraries: [../../power]
agent:
  behavior: PowerManagement
  settings: {tiringTime_ms: 300000, restingTime_ms: 120000, lightSleepTime_ms: 30000}
robot: ../../robots/three-sonars.yml
world: {room: [-2, -2, 2, 2]}
home:
  charger: {at: [0, 0]}
  battery: {chargeTime: 10min}
  ownSignals: {inPalm: 0}
duration: 9min

cases:
  - name: it tires, goes home, sleeps off its debt and wakes
    expect:
      - {reach: {variables: {sleepDebt: {is: 0.5, within: 0.001}}}, after: 150s, by: 150s}
      - {always: Awake, after: 1s, before: 299s}
      - {then: {state: FindHomeForSleeping, signals: {onCharger: 0}}, by: 301s}
      - then: {state: LightSleep, signals: {onCharger: 1}}
      - then: {state: DeepSleep, variables: {sleepDebt: {is: 0.75, within: 0.01}}}
      - {then: {cue: WakeUp, variables: {wakeReason: rested, sleepDebt: 0}}, after: 7min}
      - then: Life

  - name: on the charger with a weak battery, it sleeps until that is full
    duration: 6min
    home: {signals: {battery: 0.4}}
    expect:
      - {reach: LightSleep, by: 3s}
      - {never: {state: Awake, signals: {battery: {max: 0.94}}}}
      - then: {state: Awake, variables: {wakeReason: rested}}

  - name: it dozes off in a palm
    duration: 2min
    events: [{at: 90s, signals: {pickedUp: 1, inPalm: 1}}]
    expect:
      - {never: Sleeping, before: 99s}
      - {always: HeldInPalmSleep, after: 102s}

  - name: woken while still tired, it stays up for a minute
    duration: 70s
    events:
      - {at: 0s, variables: {sleepDebt: 1}}
      - {at: 3s, for: 1s, signals: {touch: 1}}
    expect:
      - {always: Awake, after: 4s, before: 63s}
      - {reach: Sleeping, after: 5s, by: 65s}

  - name: with no way to the charger, it sleeps where it is
    duration: 330s
    agent: {settings: {dockingTime_ms: 20000}}
    home: {charger: {at: [10, 10]}}
    expect:
      - {reach: {state: LightSleep, signals: {onCharger: 0}}, after: 320s, by: 325s}
      - never: {powerOff: true}
