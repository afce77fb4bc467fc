# Maps a whole room. The search plans a path and hands it to the state that drives.
flow:
  entry: look
  states:
    look:
      class: MappingState
      transitions:
        completed: {to: plan}
        .*[bB]locked: {to: backOff}

    plan:
      class: SearchUnknownState
      transitions:
        completed:
          to: go
          onTransition: [go.path, plan.path, get, put]
        notFound: {to: rest}

    go:
      class: MovePathState
      approachDistance: 0.2
      transitions:
        completed: {to: look}
        notFound: {to: look} # Something has turned up in the way.
        .*[bB]locked: {to: backOff}

    rest:
      class: HaltState
      timeout: 60000
      transitions:
        timeout: {to: look}
        .*[bB]locked: {to: backOff}

    backOff:
      class: AvoidingState
      safeDistance: 0.25
      speed: 30
      timeout: 15000
      transitions:
        completed|timeout: {to: look}
        blocked: {to: backOff}
