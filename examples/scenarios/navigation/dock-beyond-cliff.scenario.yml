name: gives up on a dock whose beacon it hears across a drop
agent: go-to-dock.yml
robot: ../../robots/three-sonars.yml
world: {room: [-1, -1.5, 3.3, 1.5]}
start: {spread: 0.5, spreadDeg: 180}
home:
  charger: {at: [3, 0]}
  cliffs: [[2.4, -1.5, 2.7, 1.5]]
noise: {drift: 0.005}
seeds: 1-5
duration: 601s
until: lost
expect:
  - reach: {signals: {beacon: 1}}
  - never: {fallen: true}
  - end: lost
