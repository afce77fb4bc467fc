# This saves the map on which week.scenario.yml lives:
#
#   fsmbot run --scenario explore.scenario.yml --save-map home.yaml --overwrite
name: a vacuum robot maps a furnished house
agent: explore.xml
robot: robot.yml
world: ../localization/house.yaml
places: home.places.yaml
start: {at: [-4.3, 0], yawDeg: 0}
home: {charger: {at: [-4.3, 0]}}
seeds: 1-3
duration: 15min
until: {outcome: success}
expect:
  - end: {outcome: success, signals: {onCharger: 1}, contacts: 0}
  - end: {mapped: {min: 0.98}, trueWalls: {min: 0.95}}
  - always: {keepOutGap: {min: -0.05}}
