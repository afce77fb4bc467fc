radarWidth: 21
radarHeight: 21
radarGrid: 0.5
