name: Avoiding, between two obstacles
agent:
  flow:
    entry: go
    states:
      go: {class: MoveTo, y: 2, transitions: {.*: {to: back}}}
      back: {class: Avoiding, transitions: {completed: {to: clear}, blocked: {to: shutIn}}}
      clear: {class: Passive}
      shutIn: {class: Passive}
duration: 1min
cases:
  - name: leaves by the side
    world: {posts: [{at: [0, 0.4]}, {at: [0, -0.3]}]}
    expect: [end: {state: clear, frontBlocked: false, rearBlocked: false, contacts: {max: 3}}]
  - name: says when there is no way out
    world: {room: [-0.19, -0.2, 0.19, 0.3]}
    expect: [end: shutIn]
