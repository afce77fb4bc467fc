image: mask.pgm
resolution: 1.0
origin: [2, 0, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
