# Each cause of an emergency, and its end. The robot leaves the charger and then stands still.
libraries: [../../power]
agent: {behavior: PowerManagement}
robot: ../../robots/three-sonars.yml
world: {room: [-2, -2, 2, 2]}
home:
  charger: {at: [0, 0]}
  battery: {chargeTime: 10min}
  ownSignals: {inPalm: 0, quiet: 0}
seeds: 1-3
duration: 4min
expect:
  - never: {powerOff: true}

cases:
  - name: a low battery sends it home, until the battery has recovered
    events: [{at: 90s, signals: {battery: 0.15}}]
    expect:
      - {reach: {state: Life, signals: {onCharger: 0}}, by: 89s}
      - {then: {state: LowBattery, cue: ChargerDockingSorryButLowBattery}, by: 90s}
      - then: {state: WaitOnCharger, signals: {charging: 1}}
      - never: {state: SleepCycle, signals: {battery: {max: 0.249}}}
      - never: {state: LowBattery, signals: {battery: {min: 0.251}}}
      - never: {cue: HighTemperatureWarningFace}
      - end: {state: LightSleep, signals: {charging: 1}}

  - name: heat sends it home, until it has cooled
    home: {heat: {chargingLimit: 80}}
    events: [{at: 90s, signals: {temperature: 65}}]
    expect:
      - {reach: {state: Overheating, cue: HighTemperatureWarningFace}, after: 90s, by: 90s}
      - then: WaitOnCharger
      - never: {state: SleepCycle, signals: {temperature: {min: 55.1}}}
      - never: {state: Overheating, signals: {temperature: {max: 54.9}}}
      - never: {cue: ChargerDockingSorryButLowBattery}
      - end: Awake

  - name: charging that stops for heat is an emergency, until it goes on
    duration: 2min
    events: [{at: 2s, signals: {temperature: 50}}]
    expect:
      - reach: {state: Overheating, cue: HighTemperatureWarningFace, signals: {tooHotToCharge: 1}}
        by: 2s
      - then: WaitOnCharger
      - never: {state: SleepCycle, signals: {tooHotToCharge: 1}}
      - then: {state: Awake, signals: {temperature: {min: 42, max: 43}}}

  - name: it ends only when the battery and the temperature are both right
    duration: 2min
    events:
      - {at: 90s, for: 10s, signals: {temperature: 65}}
      - {at: 95s, for: 20s, signals: {battery: 0.1}}
    expect:
      - {always: Overheating, after: 90s, before: 114.9s}
      - {always: SleepCycle, after: 115s}

  - name: the wake word gets a refusal and the reason
    until: WaitOnCharger
    events:
      - {at: 90s, for: 2min, signals: {battery: 0.1}}
      - {at: 92s, for: 200ms, signals: {voice: 1}}
    expect:
      - {reach: {cue: VC_ListeningGetIn}, after: 92s, by: 92s}
      - then: {cue: StreamingDisabledButWithLight}
      - then: {cue: StreamingDisabledChime}
      - {then: {cue: ChargerDockingSorryButLowBattery}, by: 95s}
      - {always: {speed: {is: 0, within: 0.01}}, after: 93s, before: 95s}
      - then: WaitOnCharger

  - name: when it is hot, the wake word gets that reason
    until: WaitOnCharger
    events:
      - {at: 90s, for: 2min, signals: {temperature: 65}}
      - {at: 92s, for: 200ms, signals: {voice: 1}}
    expect:
      - reach: {cue: StreamingDisabledChime}
      - {then: {cue: HighTemperatureWarningFace}, by: 95s}

  - name: lifted but not held, it asks to be picked up
    until: WaitOnCharger
    events:
      - {at: 90s, for: 2min, signals: {battery: 0.1}}
      - {at: 92s, for: 40s, signals: {pickedUp: 1}}
    expect:
      - {reach: {cue: ChargerDockingRequestPickup}, after: 92s, by: 92s}
      - {then: {cue: ChargerDockingRequestPickup}, after: 120s, by: 125s}
      - {then: GoHome, by: 132s}
      - then: WaitOnCharger

  - name: held in a hand, it does not ask
    until: WaitOnCharger
    events:
      - {at: 90s, for: 2min, signals: {battery: 0.1}}
      - {at: 92s, for: 40s, signals: {pickedUp: 1, inPalm: 1}}
    expect:
      - {always: WaitInHand, after: 92s, before: 131s}
      - never: {cue: ChargerDockingRequestPickup}
      - reach: WaitOnCharger

  - name: in quiet mode it goes home without a sound
    events:
      - {at: 80s, signals: {quiet: 1}}
      - {at: 90s, signals: {battery: 0.15}}
    expect:
      - {always: QuietMode, after: 80s}
      - {reach: GoHomeQuietly, after: 90s, by: 90s}
      - never: {cue: ChargerDockingSorryButLowBattery}
      - end: {state: KeepQuiet, signals: {charging: 1}}
