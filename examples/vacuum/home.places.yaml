# The names for home.yaml, in metres. The kitchen has the cat's bowls in one corner.
class: Places
version: 1
places:
  dock: [-4.3, 0]
rooms:
  hall: [[-5, -0.8], [5, 0.8]]
  dining room:
    corners: [[-5, 0.9], [-0.15, 4.45]]
    at: [-1.6, 2]
  living room: [[0, 0.9], [5, 5.5]]
  study: [[-5, -5.45], [-1.1, -0.9]]
  kitchen:
    corners: [[-1, -4.4], [5, -0.9]]
    at: [0, -2]
keepOut:
  bowls: [[0.1, -4.4], [1.1, -3.7]]
