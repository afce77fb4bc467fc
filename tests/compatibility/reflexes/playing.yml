# Chases its tail and tears about. Each state starts one of the pet's tasks, and waits for its end.
flow:
  entry: chaseTail
  states:
    chaseTail:
      class: RunTask
      task: spin
      transitions:
        success: {to: tearAbout}
        failure: {to: spoilt}
    tearAbout:
      class: RunTask
      task: dash
      transitions:
        success: {to: cheer}
        failure: {to: spoilt}
    cheer:
      class: AnimSequence
      animations: giggle
      transitions:
        completed: {to: played}
    played: {class: Success}
    spoilt: {class: Failure}
