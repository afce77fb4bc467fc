{class: WorldModeller, radarWidth: 20, radarHeight: 20, radarGrid: 0.2}
