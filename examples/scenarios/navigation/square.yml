# Drives round a 2 m square, for ever.
flow:
  entry: east
  states:
    east: {class: MoveTo, x: 2, y: 0, transitions: {.*: {to: north}}}
    north: {class: MoveTo, x: 2, y: 2, transitions: {.*: {to: west}}}
    west: {class: MoveTo, x: 0, y: 2, transitions: {.*: {to: south}}}
    south: {class: MoveTo, x: 0, y: 0, transitions: {.*: {to: east}}}
