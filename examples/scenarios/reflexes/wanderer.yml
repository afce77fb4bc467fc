# The pet's reflexes over one plan, with no whims: straight on, for as long as it gets no darker.
behavior: ../../reflexes/pet.yml
settings:
  whim: 0
  plan: {behaviorID: wander, behaviorClass: SeekSignal, signal: light, curveDeg: 0}
