name: takes the long way to a dock that stands just behind a wall
agent: go-to-dock.yml
robot: ../../robots/wheelly.yml
world:
  room: [-1, -1, 5, 4]
  walls: [[2.7, -1, 2.7, 2.8]]
start: {spread: 0.5, spreadDeg: 180}
home: {charger: {at: [3, 0]}}
noise: {drift: 0.005}
seeds: 1-10
duration: 10min
until: docked
expect:
  - end: {state: docked, signals: {onCharger: 1}}
