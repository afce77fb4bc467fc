"""A compiled behaviour, built for this computer, against the same one loaded from its file."""

import json
import pathlib
import subprocess
import tempfile

from support import BUILD, EXAMPLES, INSTRUMENTATION, ROOT, TestCase, fsmbot, stride

HERE = pathlib.Path(__file__).parent
SECONDS = 400 // stride(10)
ROOMY = ["--simulator", "--heap", 1 << 20, "--plan-nodes", 20000, "--spare-names", 64]

# -Wextra reports any member of a struct that the source leaves out.
CC = ["cc", "-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
CC += [f"-I{folder}" for folder in (ROOT / "include", ROOT / "lib", BUILD / "lib")]
LIBRARIES = [BUILD / "lib" / "libfsmbot.a", "-lm", *INSTRUMENTATION]

SHARED = tempfile.TemporaryDirectory(prefix="fsmbot-test-")
HOST = pathlib.Path(SHARED.name) / "host.o"

OWN_TREE = """<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>
  <Echo one="one" two="two"/>
  <Echo three="three"/>
  <TurnBriefly by="0.25 turns"/>
  <Script code="later := '0.5 turns'; long := LONG"/>
  <TurnBriefly by="0.75 turns" steps="{long}"/>
  <SetBlackboard output_key="text" value="0.125 turns"/>
  <TurnBriefly by="{text}" steps="LONG"/>
</Sequence></BehaviorTree></root>"""

SCRIPTS = """<root BTCPP_format="4" main_tree_to_execute="Main">
<BehaviorTree ID="Main"><Repeat num_cycles="3"><Sequence>
  <Script code="big := 9007199254740993; text := 'é??/\\&quot;' .. 0.1; yes := true"/>
  <SubTree ID="Turn" by="0.7" _skipIf="!yes" _post="turned := 1"/>
  <ScriptCondition code="(big &amp; 1) == 1"/>
  <ScriptCondition code="text == 'é??/\\&quot;0.100000'"/>
</Sequence></Repeat></BehaviorTree>
<BehaviorTree ID="Turn"><Spin spin_dist="{by}"/></BehaviorTree></root>"""

POSES = """<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>
  <ComputeRoute start_id="1" goal_id="2" path="{path}"/>
  <AppendGoalPoseToGoals input_goals="{path}" goal_pose="0;0.7;2" output_goals="{path}"/>
  <FollowPath path="{path}"/>
  <FollowPath path="0,0.7;0,0.4,-1"/>
</Sequence></BehaviorTree></root>"""

GRAPH = """{"features": [
  {"properties": {"id": 1}, "geometry": {"type": "Point", "coordinates": [0, 0]}},
  {"properties": {"id": 2}, "geometry": {"type": "Point", "coordinates": [0, 0.4]}},
  {"properties": {"startid": 1, "endid": 2}, "geometry": {"type": "LineString"}}]}"""

FAULTY = """flow:
  entry: wait
  states:
    wait:
      class: HaltState
      timeout: 1000
      transitions:
        .*: {to: wait, onTransition: [wait.timeout, 3.5, time, mul, get, put]}
"""


def call(*command, cwd=None):
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=cwd, capture_output=True, text=True, check=False)


class Compile(TestCase):
    def build(self, *extra):
        if not HOST.exists():
            call(*CC, "-c", HERE / "compiled_host.c", "-o", HOST)
        return call(*CC, *extra, "compiled.c", HOST, *LIBRARIES, "-o", "host", cwd=self.folder)

    def run_compiled(self, *extra):
        built = self.build(*extra)
        self.assertEqual(built.returncode, 0, built.stderr)
        return call(self.folder / "host", SECONDS)

    def compare(self, agent, *options, for_compile=(), sources=()):
        self.expect(0, "compile", agent, *options, *for_compile, *ROOMY, "-o", "compiled.c")
        compiled = self.run_compiled(*sources)
        self.assertEqual(compiled.returncode, 0, f"{agent}: {compiled.stderr}")
        loaded = json.loads(
            fsmbot("run", "--agent", agent, *options, "-t", SECONDS, "--json").stdout
        )
        trace_hash, steps, outcome = compiled.stdout.split()
        self.assertEqual((trace_hash, int(steps)), (loaded["trace_hash"], loaded["steps"]), agent)
        self.assertGreater(int(steps), 5, agent)
        return int(outcome)

    def compare_each(self, pattern, *options):
        agents = sorted(EXAMPLES.glob(pattern))
        self.assertTrue(agents)
        for agent in agents[::stride(len(agents))]:
            self.compare(agent, *options)

    def test_shipped_machines_give_the_hash_of_their_files(self):
        self.compare_each("agents/*.yml", "-c", EXAMPLES / "executor.yml", "--seed", 3)

    def test_shipped_trees_give_the_hash_of_their_files(self):
        self.compare_each("trees/*.xml", "--world", EXAMPLES / "trees" / "wall.yml")

    def test_shipped_lists_give_the_hash_of_their_files(self):
        self.compare_each("power/*.yml", "-c", EXAMPLES / "executor.yml")
        self.compare_each(
            "reflexes/pet.yml", "--robot", EXAMPLES / "reflexes/robot.yml", "--seed", 5
        )

    def test_another_robot_gives_the_hash_of_its_file(self):
        self.compare_each("agents/explorer.yml", "--robot", EXAMPLES / "robots/three-sonars.yml")

    def test_scripts_subtrees_and_awkward_text_survive(self):
        self.assertEqual(self.compare(self.write("scripts.xml", SCRIPTS)), 0)

    def test_poses_and_a_route_graph_survive(self):
        self.write("route_graph.geojson", GRAPH)
        self.assertEqual(self.compare(self.write("poses.xml", POSES)), 0)

    def compile_own_tree(self):
        source = HERE / "own_actions.c"
        call(*CC, "-shared", "-fPIC", source, "-o", self.folder / "own.so")
        return self.write("own.xml", OWN_TREE), "--plugin", self.folder / "own.so"

    def test_a_hosts_actions_types_and_enums_are_linked_by_name(self):
        outcome = self.compare(
            *self.compile_own_tree(),
            for_compile=["--extern", "Echo=my_echo"],
            sources=[HERE / "own_actions.c"],
        )
        self.assertEqual(outcome, 0)

    def test_an_action_that_has_changed_since_is_refused_by_name(self):
        options = ["--extern", "Echo=my_echo", *ROOMY, "-o", "compiled.c"]
        self.expect(0, "compile", *self.compile_own_tree(), *options)
        for change in ('-DTURN_PORT="angle"', "-DSTATE_SIZE=100"):
            result = self.run_compiled(change, HERE / "own_actions.c")
            self.assertEqual(result.returncode, 3)
            self.assertIn("the action 'TurnBriefly' is not as it was", result.stderr)

    def test_only_the_actions_that_are_used_are_linked(self):
        self.expect(0, "compile", EXAMPLES / "agents/label-hunt.yml", *ROOMY, "-o", "compiled.c")
        self.assertEqual(self.build().returncode, 0)
        symbols = call("nm", self.folder / "host").stdout.split()
        self.assertIn("fsb_label_stuck_action", symbols)
        for absent in ("fsb_move_to_action", "fsb_tree_action", "fsmbot_behaviour_load"):
            self.assertNotIn(absent, symbols)

    def test_a_tree_links_the_operators_of_scripts_only_if_it_has_one(self):
        for leaf, has_script in ("<Idle/>", False), ('<Idle _skipIf="1 == 2"/>', True):
            tree = self.write("tree.xml", '<root BTCPP_format="4"><BehaviorTree ID="Main">'
                                          f"<Sequence>{leaf}</Sequence></BehaviorTree></root>")
            self.expect(0, "compile", tree, *ROOMY, "-o", "compiled.c")
            self.assertEqual(self.run_compiled().returncode, 0)
            symbols = call("nm", self.folder / "host").stdout.split()
            self.assertEqual("fsb_script_operators" in symbols, has_script)
            self.assertNotIn("fsb_catalogue", symbols)

    def test_a_failure_names_its_place_as_a_loaded_one_does(self):
        self.write("faulty.yml", FAULTY)
        self.expect(0, "compile", self.folder / "faulty.yml", *ROOMY, "-o", "compiled.c")
        message = self.run_compiled().stderr
        self.assertRegex(message, r"^faulty.yml:8:\d+: error: variable '3500.0' has no value")
        self.assertIn(message, self.expect(3, "run", "--agent", "faulty.yml").stderr)

    def test_source_for_another_release_does_not_build(self):
        source = self.expect(0, "compile", "-c", EXAMPLES / "executor.yml", *ROOMY).stdout
        release = fsmbot("--version").stdout.split()[1].replace(".", "_")
        self.write("compiled.c", source.replace(release, "0_0_1"))
        self.assertIn("Compile it again with the fsmbot of the library", self.build().stderr)
        # With its own headers, but this library.
        self.write("old.h", "#define FSB_RELEASE_0_0_1\nextern const char fsb_release_0_0_1[];\n")
        self.assertRegex(self.build("-include", "old.h").stderr, "undefined.*fsb_release_0_0_1")

    def test_faults_leave_the_old_source_alone(self):
        patrol = EXAMPLES / "agents" / "patrol.yml"
        old = self.folder / "old.c"
        self.expect(0, "compile", patrol, "-o", old)
        source = old.read_text()
        self.write("bad.yml", "flow: {entry: a, states: {a: {class: Nothing}}}")
        for status, arguments, message in (
            (1, ["bad.yml"], "bad.yml:1:"),
            (1, ["absent.yml"], "absent.yml"),
            (1, [patrol, "--name", "2fast"], "'2fast' is not a C identifier"),
            (1, [patrol, "--extern", "Halt=halt"], "'Halt=halt' is not ACTION=SYMBOL"),
            (2, [patrol, "--heap", "1.5"], "--heap needs a whole number above 0"),
            (2, [patrol, "--world", "room.yml"], "--world needs --simulator"),
            (2, [patrol, patrol], "give one behaviour"),
            (2, [], "give one behaviour"),
        ):
            self.assertIn(message, self.expect(status, "compile", *arguments, "-o", old).stderr)
            self.assertEqual(old.read_text(), source)
        self.assertIn("cannot write", self.expect(1, "compile", patrol, "-o", "no/such.c").stderr)
