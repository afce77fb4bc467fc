name: The hunt is not taken in by a post beside its line of sight
agent: ../../agents/label-hunt.yml
seeds: 1-10
duration: 15min
expect: [end: {state: watch, near: [0, 2.5], within: 1.3}]
cases:
  - name: on the right
    world: {room: [-4, -4, 4, 4], posts: [{at: [0, 2.5], label: A}, {at: [0.15, 1]}]}
  - name: on the left, with noise
    world: {room: [-4, -4, 4, 4], posts: [{at: [0, 2.5], label: A}, {at: [-0.2, 1.2]}]}
    noise: {range: 0.03, motor: 0.05}
  - name: with no head to turn
    robot: fixed-camera.yml
    world: {room: [-4, -4, 4, 4], posts: [{at: [0, 2.5], label: A}, {at: [0.17, 1]}]}
  - name: on both sides
    world: {room: [-4, -4, 4, 4], posts: [{at: [0, 2.5], label: A}, {at: [0.25, 1.2]}, {at: [-0.25, 1.2]}]}
  - name: the jambs of a doorway
    world:
      room: [-4, -4, 4, 4]
      walls: [[-4, 1.2, -0.4, 1.2], [0.4, 1.2, 4, 1.2]]
      posts: [{at: [0, 2.5], label: A}]
    expect: [end: {y: {min: 1.2}}]
