name: the wrapped explorer goes out, comes home to charge, and goes out again
agent: ../../power/explorer.yml
robot: ../../robots/three-sonars.yml
world:
  room: [-2, -2, 5, 2]
  walls: [[1.5, -2, 1.5, 0.4]]
home:
  charger: {at: [0, 0]}
  battery: {idleLife: 20min, drivingLife: 10min, chargeTime: 10min}
duration: 1h
until: {state: look, dockings: {min: 1}, variables: {wakeReason: rested}}
expect:
  - reach: go
  - then: {state: LowBattery, signals: {battery: {is: 0.25, within: 0.01}}}
  - then: {state: Asleep, signals: {charging: 1}}
  - then: {state: look, signals: {battery: {min: 0.8}}}
  - never: {powerOff: true}
