name: The pet follows each of its plans among the furniture, and learns that people comfort it
agent: ../../reflexes/pet.yml
robot: ../../reflexes/robot.yml
world: {room: [-3, -3, 3, 3], numObstacles: 4, numLabels: 2}
seeds: 1-4
duration: 15min
until: {variables: {explore.runs: {min: 1}, findPeople.value: {min: 0.01}, play.runs: {min: 1}, nap.runs: {min: 1}}}
events: [{at: 1min, variables: {mood: 1}}, {at: 4min, variables: {mood: -1}}]
expect:
  - reach: wander
  - reach: {cue: hello}
  - reach: keepCompany
  - reach: spin
  - then: dash
  - then: {cue: giggle}
  - reach: {cue: snore}
  - never: stuck
  - end: {contacts: {max: 1}, variables: {findPeople.value: {min: 0.01}}}
