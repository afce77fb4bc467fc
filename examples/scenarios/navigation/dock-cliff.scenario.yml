name: goes round a stairwell that lies on the way to the dock
agent: go-to-dock.yml
robot: ../../robots/wheelly.yml
world: {room: [-1, -2, 3.3, 2]}
start: {spread: 0.5, spreadDeg: 180}
home:
  charger: {at: [3, 0]}
  cliffs: [[1.5, -2, 2.4, 0.8]]
noise: {drift: 0.005}
seeds: 1-20
duration: 10min
until: docked
expect:
  - reach: {signals: {cliff: 1}}
  - never: {fallen: true}
  - end: {state: docked, signals: {onCharger: 1}}
