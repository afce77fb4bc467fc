flow: {entry: a, states: {a: {class: Halt, timeuot: 500, transitions: {.*: {to: a}}}}}
