# A coin opens it for five seconds, or until somebody passes.
flow:
  entry: locked
  onInit: [takings, 0, put, passed, 0, put]
  states:
    locked:
      class: Passive
      transitions:
        coin: {to: open, onTransition: [takings, takings, get, 0.5, add, put]}
        push: {to: alarm}
    open:
      class: Passive
      timeout: 5000
      transitions:
        push: {to: locked, onTransition: [passed, passed, get, 1, add, put]}
        timeout: {to: locked}
    alarm:
      class: Passive
      timeout: 2000
      transitions:
        timeout: {to: locked}
