tool_sources += files('command_maze.c', 'trial.c')
tool_commands += 'maze'

# The command works wherever it is installed, so it carries the example agent as a string.
solver_text = import('fs').read(meson.project_source_root() / 'examples/maze/solver.yml')
solver_text = solver_text.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
configure_file(output: 'solver_text.h', configuration: {'SOLVER_TEXT': '"' + solver_text + '"'})
