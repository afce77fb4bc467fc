# A pet. It wanders towards the light, visits people, plays and naps, as its mood and comfort say.
# A stroke is praise. The host scolds by setting `feedback` to -1, and asks for a task by name.
- behaviorID: pet
  behaviorClass: Temperament
  settings:
    whim: 0.4
    plan: {behaviorClass: ChoosePlan, chance: 0.4, behaviors: [explore, findPeople, play, nap]}
  restingComfort: 0.4
  whim: $whim
  behavior:
    behaviorClass: Arbiter
    behaviors:
      - bump
      - stuck
      - sound
      - avoid
      - stroke
      - light
      - moodSwing
      - {behaviorID: tellTime, behaviorClass: Task, behavior: {behaviorClass: AnimSequence, animations: time}}
      - {behaviorID: spin, behaviorClass: Task, behavior: {behaviorClass: Spin, spin_dist: 6.28}}
      - {behaviorID: dash, behaviorClass: Task, behavior: {behaviorClass: Roam, speed: 0.3, curveDeg: 150, distance: 3}}
      - $plan

# Reflexes. Feedback can reorder sound and avoid, and light and moodSwing. A bump always comes first.

- behaviorID: bump
  behaviorClass: Reflex
  trigger: {conditionType: Bumped}
  priority: 60
  feedbackStep: 2
  minPriority: 55
  maxPriority: 70
  timeout_ms: 10000
  onTrigger: comfort -= 0.05
  behavior:
    behaviorClass: Sequence
    behaviors:
      - {behaviorClass: AnimSequence, animations: ouch, duration_ms: 0}
      - {behaviorID: backOff, behaviorClass: Avoiding, safeDistance: 0.15, speed: 25}
      - {behaviorID: turnFromBump, behaviorClass: TurnAway, fromYawDeg: "{bump.yawDeg}", byDeg: 70}

- behaviorID: stuck
  behaviorClass: Reflex
  trigger: {conditionType: Stuck}
  priority: 50
  feedbackStep: 2
  minPriority: 45
  maxPriority: 54
  timeout_ms: 20000
  onTrigger: comfort -= 0.1
  behavior:
    behaviorClass: Sequence
    behaviors:
      - {behaviorClass: AnimSequence, animations: whimper}
      - behaviorClass: ForceSuccess
        behavior: {behaviorID: reverse, behaviorClass: BackUp, backup_dist: 0.3, backup_speed: 0.1, time_allowance: 4}
      - {behaviorID: turnAbout, behaviorClass: TurnAway, fromYawDeg: "{stuck.yawDeg}", byDeg: 135}

- behaviorID: sound
  behaviorClass: Reflex
  trigger: {conditionType: SignalChanged, signal: sound, rise: 0.5, within_ms: 1000}
  priority: 30
  feedbackStep: 6
  minPriority: 15
  maxPriority: 44
  timeout_ms: 1000
  onTrigger: comfort -= 0.1
  behavior:
    behaviorClass: IfThenElse
    condition: {conditionType: Variable, variable: mood, below: 0}
    behaviors:
      - {behaviorClass: AnimSequence, animations: grumble, duration_ms: 800}
      - {behaviorClass: AnimSequence, animations: whatWasThat, duration_ms: 800}

- behaviorID: avoid
  behaviorClass: Reflex
  trigger: {conditionType: ObjectNear, distance: 0.2, bearingDeg: "{nearBearing}"}
  keep: "{nearBearing}"
  priority: 20
  feedbackStep: 6
  minPriority: 15
  maxPriority: 44
  timeout_ms: 10000
  behavior:
    behaviorID: turnAway
    behaviorClass: TurnAway
    fromYawDeg: "{avoid.yawDeg}"
    bearingDeg: "{avoid.data}"
    byDeg: 45

- behaviorID: stroke
  behaviorClass: Reflex
  trigger: {conditionType: SignalChanged, signal: touch, rise: 0.5}
  priority: 14
  timeout_ms: 5000
  onTrigger: feedback = 1
  behavior: {behaviorClass: AnimSequence, animations: purr, duration_ms: 2000}

- behaviorID: light
  behaviorClass: Reflex
  trigger: {conditionType: SignalChanged, signal: light, rise: 0.4, fall: 0.4, within_ms: 1000, change: "{lightChange}"}
  keep: "{lightChange}"
  priority: 10
  feedbackStep: 3
  minPriority: 0
  maxPriority: 13
  timeout_ms: 5000
  onTrigger: comfort += 0.1 * lightChange
  behavior:
    behaviorClass: IfThenElse
    condition: {conditionType: Variable, variable: light.data, below: 0}
    behaviors:
      - {behaviorClass: AnimSequence, animations: whoTurnedOutTheLight, duration_ms: 2000}
      - {behaviorClass: AnimSequence, animations: blink}

- behaviorID: moodSwing
  behaviorClass: Reflex
  trigger: {conditionType: ValueChanged, value: "{mood}", rise: 0.5, fall: 0.5, change: "{moodChange}"}
  keep: "{moodChange}"
  priority: 5
  feedbackStep: 3
  minPriority: 0
  maxPriority: 13
  timeout_ms: 10000
  behavior:
    behaviorClass: IfThenElse
    condition: {conditionType: Variable, variable: moodSwing.data, below: 0}
    behaviors:
      - {behaviorClass: AnimSequence, animations: sigh}
      - {behaviorClass: AnimSequence, animations: hum}

# Plans. It is not told which of them comfort it, and finds that out.

- behaviorID: explore
  behaviorClass: Plan
  weight: 0.2
  moodAffinity: 0.1
  _onSuccess: comfort += 0.02
  behavior: exploring.yml

- behaviorID: findPeople
  behaviorClass: Plan
  weight: 0.25
  cooldown_ms: 120000
  _onSuccess: comfort += 0.15
  behavior: visiting.yml

- behaviorID: play
  behaviorClass: Plan
  weight: 0.15
  moodAffinity: 0.4
  cooldown_ms: 90000
  _onSuccess: comfort += 0.05
  behavior: playing.yml

- behaviorID: nap
  behaviorClass: Plan
  weight: 0.15
  moodAffinity: -0.3
  cooldown_ms: 120000
  _onSuccess: comfort += 0.05
  behavior: {behaviorClass: AnimSequence, animations: [yawn, snore], duration_ms: 15000}
