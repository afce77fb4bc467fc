name: It bumps a post that its one sonar missed, backs off and turns away
agent: wanderer.yml
start: {at: [0, 0], yawDeg: 0}
world: {posts: [{at: [0.9, 0.16], radius: 0.02}]}
seeds: 1-5
duration: 12s
expect:
  - reach: {cue: ouch, contacts: 1}
  - then: {state: backOff, speed: {max: -0.05}}
  - then: turnFromBump
  - then: {state: wander, yawDeg: {is: -73, within: 6}}
  - end: {state: wander, contacts: 1, variables: {comfort: {max: 0.46}}}
