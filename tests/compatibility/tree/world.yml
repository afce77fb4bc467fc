# A room with a wall across the straight way from the start to (4, 0).
class: MapBuilder
shapes:
  - radius: 0.1
    components:
      - rect: {corner: [-2, -3.5], size: [7.5, 7]}
      - lines: [[2.5, -1.2], [2.5, 1.2]]
