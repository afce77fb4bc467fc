core_sources += files('explore.c', 'itinerary.c', 'journey.c', 'navigate_to_pose.c', 'stale.c', 'track.c', 'wall_tracker.c')
