# Explores for ever: looks around, and drives to the unknown or else to what it saw longest ago.
flow:
  entry: look
  states:
    look:
      class: MappingState
      transitions:
        completed: {to: explore}
        .*[bB]locked: {to: backOff}

    explore:
      class: SearchUnknownState
      drive: true
      timeout: 120000
      transitions:
        completed|timeout: {to: look}
        notFound: {to: revisit}
        .*[bB]locked: {to: backOff}

    revisit:
      class: SearchRefreshState
      drive: true
      timeout: 120000
      transitions:
        completed|timeout: {to: look}
        notFound: {to: forget}
        .*[bB]locked: {to: backOff}

    forget:
      class: ClearMapState
      transitions:
        completed: {to: look}

    backOff:
      class: AvoidingState
      safeDistance: 0.25
      speed: 30
      timeout: 15000
      transitions:
        completed|timeout: {to: look}
        blocked: {to: backOff}
