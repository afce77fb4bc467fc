name: Of two equal plans, the one that comforts wins over 80 of the 100 choices after the first 50
agent:
  behaviorClass: Sequence
  behaviors:
    - {behaviorClass: Script, code: runs := 0; wins := 0; comfort = 0.2}
    - behaviorClass: Arbiter
      behaviors:
        - behaviorID: keepComfortLow
          behaviorClass: Reflex
          trigger: {conditionType: Variable, variable: comfort, above: 0.25}
          behavior: {behaviorClass: Script, code: comfort = 0.2}
        - behaviorClass: ChoosePlan
          behaviors:
            - {behaviorID: idle, behaviorClass: Plan, behavior: {behaviorClass: Script, code: runs += 1}}
            - behaviorID: soothe
              behaviorClass: Plan
              behavior: {behaviorClass: Script, code: "runs += 1; wins += runs > 50 ? 1 : 0; comfort += 0.1"}
world: {room: [-1, -1, 1, 1]}
seeds: 1-100
duration: 2min
until: {variables: {runs: 150}}
expect:
  - end: {variables: {runs: 150, wins: {min: 81}, idle.value: 0, soothe.value: {is: 0.1, within: 0.001}}}
