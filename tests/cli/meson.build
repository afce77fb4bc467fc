command_tests += files(
  'test_commands.py',
  'test_packaging.py',
  'test_plan.py',
  'test_reports.py',
  'test_saved_map.py',
  'test_users_map.py',
  'test_wheelly_agents.py',
)
