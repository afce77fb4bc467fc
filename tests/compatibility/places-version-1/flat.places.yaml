class: Places
version: 1
places:
  dock: [0.5, 0.5]
  front door: [3.5, 0.5, -1.57]
rooms:
  kitchen: [[0, 0], [2, 3]]
  hall:
    corners: [[2, 0], [4, 0], [4, 3]]
    at: [3, 0.5, 0]
keepOut:
  bowls: [[1, 1], [1.5, 1.75]]
keepOutMask: mask.yaml
