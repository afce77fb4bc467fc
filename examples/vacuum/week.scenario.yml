# The battery is too small for a day's chores, so each cleaning is interrupted. The robot lives on
# the map that explore.scenario.yml has saved, since SLAM's memory fills after some kilometres.
name: a vacuum robot patrols, cleans and charges for a week
agent: live.xml
robot: robot.yml
world: ../localization/house.yaml
map: home.yaml
start: {at: [-4.3, 0], yawDeg: 0}
home:
  charger: {at: [-4.3, 0]}
  battery: {idleLife: 4h, drivingLife: 5min, chargeTime: 10min}
floor: {area: kitchen, sweptIn: Cover}
seeds: 1
duration: 7d
expect:
  - reach: Cover
  - then: {state: Recharge, signals: {charging: 1}}
  - then: Cover
  - then: {state: Rest, swept: {min: 0.97}}
  - each: {distance: {min: 60}, dockings: {min: 2}, contacts: 0}
    per: 1d
  - end: {variables: {patrols: 7, cleanings: 7}}
  - never: {signals: {battery: {max: 0.05}}}
  - always: {keepOutGap: {min: -0.05}}
