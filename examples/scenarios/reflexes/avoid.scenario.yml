name: Exploring towards the light, it turns 45 degrees from a near object and explores on
agent: wanderer.yml
robot: ../../reflexes/robot.yml
home: {zones: [{area: [-9, -9, 9, 9], signals: {light: 0.7}}, {area: [-0.2, -0.2, 0.2, 0.2], signals: {light: 0.5}}]}
seeds: 1-20
duration: 7s
expect:
  - end: {state: wander, distance: {min: 1}, contacts: 0}
cases:
  - name: on the left
    start: {at: [0, 0], yawDeg: 0}
    world: {posts: [{at: [0.7, 0.25], radius: 0.1}]}
    expect:
      - reach: {state: avoid, variables: {avoid.yawDeg: {is: 0, within: 2}, avoid.time: {min: 1500, max: 2500}}}
      - then: {state: wander, yawDeg: {is: -48, within: 5}}
      - never: {state: wander, yawDeg: {is: -23, within: 20}}
  - name: on the left, across the wrap
    start: {at: [0, 0], yawDeg: -160}
    world: {posts: [{at: [-0.572, -0.474], radius: 0.1}]}
    expect:
      - reach: {state: avoid, variables: {avoid.yawDeg: {is: -160, within: 2}}}
      - then: {state: wander, yawDeg: {is: 152, within: 5}}
      - never: {state: wander, yawDeg: {is: 177, within: 20}}
  - name: on the right, across the wrap
    start: {at: [0, 0], yawDeg: 160}
    world: {posts: [{at: [-0.572, 0.474], radius: 0.1}]}
    expect:
      - reach: {state: avoid, variables: {avoid.yawDeg: {is: 160, within: 2}}}
      - then: {state: wander, yawDeg: {is: -152, within: 5}}
      - never: {state: wander, yawDeg: {is: -177, within: 20}}
