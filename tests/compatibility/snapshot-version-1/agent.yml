# checkpoint.snapshot was taken of this behaviour after 40 s. Neither may change.
flow:
  entry: look
  onInit: [laps, 0, put]
  states:
    look:
      class: Mapping
      transitions:
        .*: {to: seek}
    seek:
      class: FindUnknown
      transitions:
        .*: {to: rest}
    rest:
      class: Halt
      timeout: 60000
      onEntry: [laps, laps, get, 1, add, put, way, seek.path, get, put]
      transitions:
        .*: {to: done}
    done: {class: Success}
