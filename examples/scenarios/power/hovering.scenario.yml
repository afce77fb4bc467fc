# A battery that wavers about the threshold of 0.2, and then about that of recovery, 0.25.
libraries: [../../power]
agent: {behavior: PowerManagement}
world: {room: [-3, -3, 3, 3]}
home:
  ownSignals: {remoteOverride: 0}
events:
  - {at: 5s, signals: {battery: 0.21}}
  - {at: 6s, signals: {battery: 0.19}}
  - {at: 7s, signals: {battery: 0.21}}
  - {at: 8s, signals: {battery: 0.19}}
  - {at: 9s, signals: {battery: 0.22}}
  - {at: 10s, signals: {battery: 0.199}}
  - {at: 11s, signals: {battery: 0.201}}
  - {at: 12s, signals: {battery: 0.24}}
  - {at: 13s, signals: {battery: 0.19}}
  - {at: 14s, signals: {battery: 0.21}}
  - {at: 20s, signals: {battery: 0.26}}
  - {at: 21s, signals: {battery: 0.24}}
  - {at: 22s, signals: {battery: 0.26}}
  - {at: 23s, signals: {battery: 0.21}}
duration: 30s
expect:
  - {never: LowBattery, before: 5.9s}
  - {always: LowBattery, after: 10s, before: 19.9s}
  - {always: Life, after: 20s}

cases:
  - name: a battery at its threshold begins one emergency
    expect:
      - {always: LowBattery, after: 6s, before: 10s}
      - {never: {cue: ChargerDockingSorryButLowBattery}, after: 6.1s}

  - name: a dip under a higher mode is remembered
    events: [{at: 4s, for: 5.5s, signals: {remoteOverride: 1}}]
    expect: [{reach: {state: LowBattery, signals: {battery: 0.22}}, by: 9.5s}]
