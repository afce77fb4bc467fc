c_tests += [
  {'name': 'docking', 'sources': files('docking/test_view.c')},
  {'name': 'maze', 'sources': files('maze/test_actions.c', 'maze/test_learning.c')},
  {
    'name': 'priority',
    'sources': files(
      'priority/stage.c',
      'priority/test_conditions.c',
      'priority/test_dispatchers.c',
      'priority/test_random_lists.c',
    ),
  },
  {'name': 'reflex-nesting', 'sources': files('reflex/test_nesting.c')},
  {'name': 'wheelly-states', 'sources': files('wheelly/test_states.c')},
]

command_tests += files(
  'docking/test_week.py',
  'landmarks/test_navigation.py',
  'maze/test_maze_targets.py',
  'reflex/test_pet.py',
  'test_with_lidar.py',
  'wheelly/test_wheelly_agents.py',
)

if expat.found()
  c_tests += {
    'name': 'reflex',
    'sources': files(
      'reflex/probe.c',
      'reflex/test_choice.c',
      'reflex/test_order.c',
      'reflex/test_suspension.c',
      'reflex/test_triggers.c',
    ),
  }
  command_tests += files(
    'nav2/test_nav2_nodes.py',
    'nav2/test_nav2_trees.py',
    'standard/test_conformance.py',
    'standard/test_nodes.py',
    'standard/test_peer_ports.py',
  )
endif

soak_tests += [
  'priority',
  'test_conformance',
  'test_maze_targets',
  'test_nav2_trees',
  'test_navigation',
  'test_week',
  'test_wheelly_agents',
  'test_with_lidar',
]

subdir('navigation')
subdir('coverage')
