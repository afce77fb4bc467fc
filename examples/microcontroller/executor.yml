# The label hunt of scripts/demo, on a map that a microcontroller can hold.
agent: ../agents/label-hunt.yml
robot: ../robots/wheelly.yml
modeller: modeller.yml
