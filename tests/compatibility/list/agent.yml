# Explores for a while, rests, and explores again.
behaviorID: day
behaviorClass: DispatcherStrictPriorityWithCooldown
behaviors:
  - {behavior: {behaviorID: rest, behaviorClass: AnimSequence, animations: Yawn, duration_ms: 3000}, cooldown_ms: 12000}
  - explorer.yml
