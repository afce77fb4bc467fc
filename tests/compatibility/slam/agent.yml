flow:
  entry: look
  states:
    look: {class: Mapping, transitions: {.*: {to: go}}}
    go: {class: SearchUnknown, drive: true, transitions: {.*: {to: look}}}
