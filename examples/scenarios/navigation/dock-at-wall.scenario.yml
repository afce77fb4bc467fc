name: drives right up to a wall that its lidar sees, since the dock is there
agent: go-to-dock.yml
robot: lidar-with-bumpers.yml
world: {room: [-1, -1, 3.035, 2]}
home: {charger: {at: [3, 0]}}
seeds: 1-3
duration: 2min
until: docked
expect:
  - end: {state: docked, signals: {onCharger: 1}}
