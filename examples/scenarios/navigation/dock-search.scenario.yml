name: finds a dock that is 3 m from where it should be
agent: go-to-dock.yml
robot: ../../robots/wheelly.yml
world:
  room: [-2, -3, 4, 3]
  boxes: [[1, -1.5, 1.8, -0.7]]
start: {spread: 0.5, spreadDeg: 180}
home: {charger: {at: [1.7, 2.7]}}
noise: {drift: 0.005}
seeds: 1-20
duration: 10min
until: docked
expect:
  - reach: {near: [3, 0], within: 1}
  - then: {state: docked, signals: {onCharger: 1}}
