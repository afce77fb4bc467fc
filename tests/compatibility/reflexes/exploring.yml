# Wanders, keeping to the light, and then stops to look about.
flow:
  entry: wander
  states:
    wander:
      class: SeekSignal
      signal: light
      distance: 10
      timeout: 120000
      transitions:
        completed: {to: lookAbout}
        timeout: {to: lost}
    lookAbout:
      class: Halt
      scanInterval: 1500
      minSensorDir: -40
      maxSensorDir: 40
      sensorDirNumber: 3
      timeout: 6000
      transitions:
        timeout|.*[bB]locked: {to: explored}
    explored: {class: Success}
    lost: {class: Failure}
