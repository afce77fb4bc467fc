# The seven ranks. The lower mode begins at 3 s, and the cause of the higher lasts from 6 s to 8 s.
libraries: [../../power]
agent: {behavior: PowerManagement}
world: {room: [-3, -3, 3, 3]}
home:
  ownSignals: {voiceAssistant: 0, remoteOverride: 0, quiet: 0}
duration: 12s

cases:
  - name: powering off interrupts the voice assistant
    events:
      - {at: 3s, for: 1min, signals: {voiceAssistant: 1}}
      - {at: 6s, for: 2s, signals: {button: 1}}
    expect:
      - {always: VoiceAssistant, after: 3s, before: 5.9s}
      - {always: PoweringOff, after: 6.3s, before: 7.9s}
      - {never: VoiceAssistant, after: 6.3s, before: 7.9s}
      - {always: VoiceAssistant, after: 9s}

  - name: the voice assistant interrupts overheating
    events:
      - {at: 3s, for: 1min, signals: {temperature: 70}}
      - {at: 6s, for: 2s, signals: {voiceAssistant: 1}}
    expect:
      - {always: Overheating, after: 3s, before: 5.9s}
      - {always: VoiceAssistant, after: 6s, before: 7.9s}
      - {never: Overheating, after: 6s, before: 7.9s}
      - {always: Overheating, after: 8s}

  - name: overheating interrupts a remote override
    events:
      - {at: 3s, for: 1min, signals: {remoteOverride: 1}}
      - {at: 6s, for: 2s, signals: {temperature: 70}}
    expect:
      - {always: RemoteOverride, after: 3s, before: 5.9s}
      - {always: Overheating, after: 6s, before: 7.9s}
      - {never: RemoteOverride, after: 6s, before: 7.9s}
      - {always: RemoteOverride, after: 8s}

  - name: a remote override interrupts quiet mode
    events:
      - {at: 3s, for: 1min, signals: {quiet: 1}}
      - {at: 6s, for: 2s, signals: {remoteOverride: 1}}
    expect:
      - {always: QuietMode, after: 3s, before: 5.9s}
      - {always: RemoteOverride, after: 6s, before: 7.9s}
      - {never: QuietMode, after: 6s, before: 7.9s}
      - {always: QuietMode, after: 8s}

  - name: quiet mode interrupts a low battery
    events:
      - {at: 3s, for: 1min, signals: {battery: 0.1}}
      - {at: 6s, for: 2s, signals: {quiet: 1}}
    expect:
      - {always: LowBattery, after: 3s, before: 5.9s}
      - {always: QuietMode, after: 6s, before: 7.9s}
      - {never: LowBattery, after: 6s, before: 7.9s}
      - {always: LowBattery, after: 8s}

  - name: a low battery interrupts the sleep cycle
    events:
      - {at: 6s, for: 2s, signals: {battery: 0.1}}
    expect:
      - {always: SleepCycle, after: 3s, before: 5.9s}
      - {always: LowBattery, after: 6s, before: 7.9s}
      - {never: SleepCycle, after: 6s, before: 7.9s}
      - {always: SleepCycle, after: 8s}

  - name: no mode interrupts a higher one
    events:
      - {at: 3s, signals: {voiceAssistant: 1}}
      - {at: 6s, for: 1min, signals: {temperature: 70, remoteOverride: 1, quiet: 1, battery: 0.1}}
    expect: [{always: VoiceAssistant, after: 3s}]

  - name: a host's own behaviour fills a slot
    agent:
      settings:
        remoteOverride:
          behaviorClass: AnimSequence
          animations: [wave]
          wantsToBeActivatedCondition: {conditionType: Signal, signal: remoteOverride}
    events: [{at: 3s, for: 100ms, signals: {remoteOverride: 1}}]
    expect:
      - {reach: {state: RemoteOverride, cue: wave}, by: 3s}
      - {always: Life, after: 4s}
