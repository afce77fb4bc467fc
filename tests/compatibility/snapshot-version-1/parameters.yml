speed: 0.25
