name: plans round a wall to the dock, and corrects its position there
agent: go-to-dock.yml
robot: ../../robots/three-sonars.yml
world:
  room: [-2, -2, 3.3, 2]
  walls: [[1.5, -2, 1.5, 1]]
start: {at: [-1, -1], spread: 0.5, spreadDeg: 180}
home: {charger: {at: [3, 0]}}
noise: {drift: 0.005}
seeds: 1-20
duration: 5min
until: docked
expect:
  - end: {state: docked, signals: {onCharger: 1}, poseError: {max: 0.05}, uncertainty: {max: 0.05}}
