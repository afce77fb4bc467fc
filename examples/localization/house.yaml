# The furnished house that bench/houses/house.py makes from the seed 1.
image: house.pgm
resolution: 0.05
origin: [-5.5000, -5.9500, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
