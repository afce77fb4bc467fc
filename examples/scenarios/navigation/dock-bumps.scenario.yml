name: feels its way round a box to the dock
agent: go-to-dock.yml
robot: blind.yml
world:
  room: [-1, -2, 3.3, 2]
  boxes: [[1.8, -0.6, 2.4, 0.6]]
start: {spread: 0.5, spreadDeg: 180}
home: {charger: {at: [3, 0]}}
noise: {drift: 0.005}
seeds: 1-20
duration: 10min
until: docked
expect:
  - end: {state: docked, signals: {onCharger: 1}, contacts: {min: 1}}
