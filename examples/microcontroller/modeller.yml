class: WorldModeller
radarWidth: 51
radarHeight: 51
radarGrid: 0.2
