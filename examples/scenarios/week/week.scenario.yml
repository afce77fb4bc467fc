# The room is 8 m by 6 m, and the beacon reaches 1 m. Each wheel's count strays by 5 mm over a
# metre, which turns a Wheelly's heading by 3 degrees over a metre and by 30 over a hundred.
name: a Wheelly explores for a week, and looks after its battery
libraries: [../../power]
agent:
  behavior: PowerManagement
  settings:
    life: roamer.yml
    lowBattery: 0.3
    dockingTime_ms: 1500000 # What is left at 0.3 lasts a little longer than this.
robot: wheelly.yml
world:
  room: [-4, -3, 4, 3]
  walls: [[1.5, 3, 1.5, 1.2]]
  boxes:
    - [-4, 0.5, -3.1, 2.5]
    - [-2.2, 1, -1.5, 1.9]
    - [2.4, -3, 4, -2.4]
    - [3.5, 0, 4, 1.6]
    - [-4, -3, -3.2, -2.3]
  posts: [{at: [1, -0.8]}, {at: [2.2, -0.8]}, {at: [-1.8, -1]}]
start: {at: [-0.5, -2.7], spreadDeg: 180}
home:
  charger: {at: [-0.5, -2.7]}
  battery: {idleLife: 2h, drivingLife: 1h, chargeTime: 8h}
seeds: 1-20
duration: 7d
expect:
  - each: {distance: {min: 200}, dockings: {min: 2}}
    per: 1d
  - never: {signals: {battery: {max: 0}}}
  - never: {powerOff: true}
