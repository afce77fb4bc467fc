name: A Wheelly cannot turn while it is blocked, so it backs off first
agent:
  flow:
    entry: go
    states:
      go: {class: MoveTo, y: 3, transitions: {.*: {to: turn}}}
      turn: {class: TurnTo, yawDeg: -90, transitions: {completed: {to: done}}}
      done: {class: Passive}
world: {room: [-2, -2, 2, 1]}
noise: {range: 0.01}
seeds: 1-10
duration: 1min
expect:
  - reach: {state: turn, frontBlocked: true}
  - then: {speed: {max: -0.02}, yawDeg: {is: 90, within: 1}}
  - end: {state: done, yawDeg: {is: -90, within: 6}}
