# Looks around, and drives to the unknown and looks again, until it has seen a label. Then it goes
# there and stays.
flow:
  entry: look
  states:
    look:
      class: MappingState
      transitions:
        found|completed: {to: approach}
        .*[bB]locked: {to: backOff}

    approach:
      class: SearchLabelState
      distance: 0.8
      drive: true
      transitions:
        completed: {to: watch}
        notFound: {to: explore}
        .*[bB]locked: {to: backOff}

    watch:
      class: LabelStuckState
      minDistance: 0.5
      maxDistance: 0.8
      transitions:
        notFound: {to: look}
        .*[bB]locked: {to: backOff}

    explore:
      class: SearchUnknownState
      drive: true
      transitions:
        completed: {to: look}
        notFound: {to: revisit}
        .*[bB]locked: {to: backOff}

    revisit:
      class: SearchRefreshState
      drive: true
      transitions:
        completed|notFound: {to: look}
        .*[bB]locked: {to: backOff}

    backOff:
      class: AvoidingState
      safeDistance: 0.25
      speed: 30
      timeout: 15000
      transitions:
        completed|timeout: {to: look}
        blocked: {to: backOff}
