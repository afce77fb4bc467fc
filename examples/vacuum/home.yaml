image: 'home.pgm'
mode: trinary
resolution: 0.05
origin: [-5.2, -5.7, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
