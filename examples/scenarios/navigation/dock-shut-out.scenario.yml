name: gives up early on a dock in a room that is shut
agent: go-to-dock.yml
robot: ../../robots/wheelly.yml
world:
  room: [-1, -1, 3.3, 1]
  walls: [[1.5, -1, 1.5, 1]]
home: {charger: {at: [3, 0]}}
noise: {drift: 0.005}
seeds: 1-5
duration: 9min
until: lost
expect:
  - end: lost
