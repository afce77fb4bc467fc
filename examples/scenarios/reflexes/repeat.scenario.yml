name: Two choosers whose generators start alike make the same 40 choices
# A chooser's generator starts from the seed and its name. Each choice is one bit of a number.
agent:
  behaviorClass: Sequence
  behaviors:
    - {behaviorClass: Script, code: first := 0.0; second := 0.0}
    - behaviorClass: Parallel
      behaviors:
        - behaviorClass: ChoosePlan
          behaviors:
            - {behaviorID: heads, behaviorClass: Plan, behavior: {behaviorClass: Script, code: first = 2 * first}}
            - {behaviorID: tails, behaviorClass: Plan, behavior: {behaviorClass: Script, code: first = 2 * first + 1}}
        - behaviorClass: ChoosePlan
          behaviors:
            - {behaviorID: heads2, behaviorClass: Plan, behavior: {behaviorClass: Script, code: second = 2 * second}}
            - {behaviorID: tails2, behaviorClass: Plan, behavior: {behaviorClass: Script, code: second = 2 * second + 1}}
        - behaviorClass: KeepRunningUntilFailure
          behavior: {behaviorClass: Script, code: difference := first - second}
robot: ../../reflexes/robot.yml
world: {room: [-1, -1, 1, 1]}
seeds: 1-20
duration: 3.95s
expect:
  - always: {variables: {difference: 0}}
  - end: {variables: {heads.runs: {min: 8}, tails.runs: {min: 8}}}
