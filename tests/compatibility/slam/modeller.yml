{class: WorldModeller, radarWidth: 56, radarHeight: 56, radarGrid: 0.2}
