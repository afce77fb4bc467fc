# Goes to someone whom it has seen, and keeps them company. If it knows of nobody it looks around.
flow:
  entry: approach
  states:
    approach:
      class: SearchLabel
      distance: 0.7
      safetyDistance: 0.4
      drive: true
      timeout: 90000
      transitions:
        completed: {to: greet}
        notFound: {to: lookAround}
        timeout|.*[bB]locked: {to: nobody}
    lookAround:
      class: Mapping
      timeout: 60000
      transitions:
        .*: {to: nobody}
    greet:
      class: AnimSequence
      animations: hello
      transitions:
        completed: {to: keepCompany}
    keepCompany:
      class: LabelStuck
      minDistance: 0.55
      maxDistance: 0.9
      timeout: 20000
      transitions:
        timeout: {to: visited}
        notFound|.*[bB]locked: {to: nobody}
    visited: {class: Success}
    nobody: {class: Failure}
