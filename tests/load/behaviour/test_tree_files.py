"""Trees as files: what the commands make of good ones and bad ones, and how they nest."""

import json
import math
import subprocess
import xml.etree.ElementTree as ElementTree

from dry_run import DryRunCase, document, line_of
from support import BUILD, EXAMPLES

SUB = '<root BTCPP_format="4"><BehaviorTree ID="Sub"><{}/></BehaviorTree></root>'
MACHINE = """
flow:
  entry: first
  states:
    first:
      class: Halt
      timeout: 100
      onEntry: [count, count, get, 1, add, put]
      onExit: [left, time, put]
      transitions: {timeout: {to: done}, .*locked: {to: failed}}
    done: {class: Success}
    failed: {class: Failure}
"""


class Files(DryRunCase):
    def test_includes_load_first_and_from_their_own_folder(self):
        self.write("parts/a.xml", '<root><include path="b.xml"/></root>')
        self.write("parts/b.xml", SUB.format("A"))
        self.ticks('<SubTree ID="Sub"/>', ["S A:S"], '<include path="parts/a.xml"/>', A="S")
        self.ticks('<SubTree ID="Sub"/>', ["S B:S"],
                   '<BehaviorTree ID="Sub"><B/></BehaviorTree><include path="parts/a.xml"/>',
                   A="S", B="S")

    def test_the_first_library_wins_and_a_broken_file_is_passed_over(self):
        self.write("one/broken.xml", "<root")
        self.write("one/deep/x.xml", SUB.format("A"))
        self.write("two/x.xml", SUB.format("B"))
        self.ticks('<SubTree ID="Sub"/>', ["S A:S"], A="S", B="S",
                   options=["--library", "one", "--library", "two"])

    def test_what_people_and_editors_write(self):
        text = ('\n<?xml version="1.0"?>\r\n<!-- a -- b -->\r\n'
                + document("<Script code=\"x := 1 < 2 && 3 &gt; 2; s := 'é'\" _skipIf=''/>"))
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            output, _ = self.play(self.write("tree.xml", text.encode(encoding)), {"ticks": 1})
            self.assertEqual(output["blackboard"], {"x": 1, "s": "é"})

    def test_each_fault_has_its_place_and_code(self):
        self.write("self.xml", '<root><include path="self.xml"/></root>')
        for body, others, wanted in (
                ("\n  <Sequense/>", "", "2:3: error: unknown node 'Sequense'; did you mean"),
                ('<Sleep _skipIf="1<2"\n msecs="1"/>', "", "2:2: error: Sleep has no port 'msecs'"),
                ('<Sleep msec="2abc"/>', "", "[bad-value]"),
                ('<Sleep msec="2.5"/>', "", "whole number"),
                ('<Script code="x := 1 +"/>', "", "[script-syntax]"),
                (f'<Script code="{"(" * 999}"/>', "", "[limit]"),
                ("<Inverter>" * 300 + "<AlwaysSuccess/>" + "</Inverter>" * 300, "", "[limit]"),
                ('<SubTree ID="Mains"/>', "", "did you mean 'Main'? [unknown-tree]"),
                ('<Precondition if="1" else="no"><Wait/></Precondition>', "", "SUCCESS, FAILURE"),
                ('<Wait error_msg="m"/>', "", "needs an entry such as {m}"),
                ('<MovePath path="1,2;3"/>', "", "such as 0,0;0,2"),
                ("<Sequence>", "", "<Sequence> of line 1 is not closed"),
                ('<StateMachine file="none.yml"/>', "", "[file]"),
                ("<Wait/>", '<include path="self.xml"/>', "[recursion]"),
                ("<Wait/>", '<include path="none.xml"/>', "[file]")):
            with self.subTest(wanted):
                result = self.expect(1, "check", self.write("bad.xml", document(body, others)))
                self.assertIn(wanted, result.stderr.splitlines()[0])

    def test_what_may_never_run_is_a_warning(self):
        for code, wanted in (("x := 'a' * 2", "script-type"), ("speed := 1; x := sped", "'speed'")):
            path = self.write("tree.xml", document(f'<Script code="{code}"/>'))
            self.assertIn(wanted, self.expect(0, "check", path).stderr)
            self.expect(1, "check", "--strict", path)

    def test_a_failing_tick_keeps_the_ticks_before_it(self):
        path = self.write("tree.xml", document('<Sequence><A/><Script code="x:=y"/></Sequence>'))
        output, errors = self.play(path, {"ticks": 5, "leaves": {"A": ["RUNNING", "SUCCESS"]}},
                                   status=3)
        self.assertEqual(len(output["ticks"]), 1)
        self.assertIn("reads 'y', which has no value", errors)

    def test_bad_scripts_for_a_dry_run(self):
        path = self.write("tree.xml", document('<Sleep msec="{t}"/>'))
        for script in ("{", "[]", '{"ticks": -1}', '{"ticks": 1, "default": "ok"}',
                       '{"ticks": 1, "leaves": {"A": []}}', '{"ticks": 1, "inputs": {"t": "x"}}'):
            result = self.expect(1, "dry-run", path, "--script", self.write("s.json", script))
            self.assertIn("s.json", result.stderr)

    def test_graph_joins_each_node_to_its_parent(self):
        path = self.write("tree.xml", document('<Sequence name="a&quot;"><A/><B/></Sequence>'))
        dot = self.expect(0, "graph", "--stub-unknown", path).stdout
        plain = subprocess.run(["dot", "-Tplain"], input=dot, text=True, capture_output=True,
                               check=True).stdout
        self.assertEqual([line.split()[1:3] for line in plain.splitlines() if line[:4] == "edge"],
                         [["start", "n0"], ["n0", "n1"], ["n1", "n2"], ["n1", "n3"]])
        self.assertIn("n1 --> n3", self.expect(0, "graph", "--stub-unknown", "--mermaid",
                                               path).stdout)

    def test_the_model_lists_nodes_with_their_ports(self):
        model = ElementTree.fromstring(self.expect(0, "nodes").stdout)
        self.assertEqual(model.find(".//Decorator[@ID='RateController']/input_port").attrib,
                         {"name": "hz", "type": "double", "default": "10"})
        self.assertIsNotNone(model.find(".//Action[@ID='FollowPath']/output_port"))


class Nesting(DryRunCase):
    def test_a_machine_is_a_leaf_and_shares_the_blackboard(self):
        self.write("machine.yml", MACHINE)
        board = self.ticks('<Sequence><StateMachine file="machine.yml"/><WasEntryUpdated '
                           'entry="left"/><StateMachine file="machine.yml"/></Sequence>',
                           ["R", "R first:halt", "S first:halt"], inputs={"count": 0})
        self.assertEqual(board, {"count": 2, "left": 200})

    def test_a_halted_machine_leaves_its_state(self):
        self.write("machine.yml", MACHINE)
        board = self.ticks('<ReactiveSequence><C/><StateMachine file="machine.yml" '
                           '_onHalted="seen := left"/></ReactiveSequence>',
                           ["R C:S", "F C:F first:halt"], inputs={"count": 0}, C="SF")
        self.assertEqual(board["seen"], 100)

    def test_trees_and_machines_are_states(self):
        self.write("machine.yml", MACHINE)
        self.write("tree.xml", document('<A _onSuccess="count := 5"/>'))
        path = self.write("outer.yml", """
flow:
  entry: tree
  states:
    tree:
      class: BehaviorTree
      file: tree.xml
      transitions: {success|failure: {to: machine}}
    machine:
      class: StateMachine
      file: machine.yml
      transitions: {failure: {to: inline}, success: {to: tree}}
    inline:
      class: StateMachine
      entry: end
      states: {end: {class: Success}}
      transitions: {success: {to: end}}
    end: {class: Success}
""")
        output, _ = self.play(path, {
            "ticks": 4, "tick_ms": 10, "leaves": {"A": ["RUNNING", "SUCCESS"], "first": "blocked"}})
        self.assertEqual([line_of(tick) for tick in output["ticks"]],
                         ["R A:R", "R A:S tree:success", "R first:blocked machine:failure",
                          "S inline:success"])
        self.assertEqual(output["blackboard"]["count"], 6)

    def test_a_fault_names_the_inner_file(self):
        self.write("machine.yml", MACHINE.replace("to: done", "to: dome"))
        path = self.write("tree.xml", document('<StateMachine file="machine.yml"/>'))
        self.assertIn("machine.yml:10:", self.expect(1, "check", path).stderr.splitlines()[0])

    def test_files_that_use_each_other_are_refused(self):
        self.write("m.yml", "flow: {entry: a, states: {a: {class: BehaviorTree, file: t.xml}}}")
        path = self.write("t.xml", document('<StateMachine file="m.yml"/>'))
        self.assertIn("[recursion]", self.expect(1, "check", path).stderr)

    def test_a_machine_takes_scripted_signals(self):
        output, _ = self.play(EXAMPLES / "agents" / "patrol.yml", {
            "ticks": 4, "tick_ms": 1000, "leaves": {"round": ["none", "completed"]}})
        self.assertEqual([(tick["state"], tick["events"]) for tick in output["ticks"]],
                         [("round", []), ("rest", ["round:completed"]),
                          ("round", ["rest:timeout"]), ("round", [])])
        self.assertEqual(output["blackboard"]["laps"], 1)


class OnTheRobot(DryRunCase):
    def drive(self, agent, *options):
        summary = self.run_json("--agent", agent, "-t", 300, "--trace", "trace", *options)
        trace = [json.loads(line) for line in (self.folder / "trace").read_text().splitlines()]
        return summary, trace

    def test_the_example_reaches_its_goal_after_its_first_route_is_blocked(self):
        for robot in ([], ["--robot", EXAMPLES / "robots" / "three-sonars.yml"]):
            for seed in (1, 2, 3):
                with self.subTest(robot=robot, seed=seed):
                    summary, trace = self.drive(
                        EXAMPLES / "trees" / "navigate-with-recovery.xml", "--seed", seed,
                        "--world", EXAMPLES / "trees" / "wall.yml", *robot)
                    self.assertEqual(summary["status"], "SUCCESS")
                    self.assertGreater(summary["variables"]["recoveries"], 0)
                    self.assertLess(math.hypot(trace[-1]["x"] - 4, trace[-1]["y"]), 0.4)

    def test_spin_and_back_up_move_as_far_as_they_are_told(self):
        summary, trace = self.drive(self.write("tree.xml", document(
            '<Sequence><Spin spin_dist="-4.71" time_allowance="30"/><Wait/>'
            '<BackUp backup_dist="0.5" backup_speed="0.15"/><Wait/></Sequence>')),
            "--world", EXAMPLES / "trees" / "wall.yml")
        turned = sum(math.remainder(b["yaw"] - a["yaw"], math.tau)
                     for a, b in zip(trace, trace[1:]))
        self.assertAlmostEqual(turned, -4.71, delta=0.25)
        self.assertAlmostEqual(trace[-1]["x"], 0.5, delta=0.15)
        self.assertEqual(summary["states"]["Wait"]["entries"], 2)

    def test_gates_open_as_the_robot_moves(self):
        summary, _ = self.drive(self.write("tree.xml", document(
            '<Sequence><Script code="near:=0; fast:=0"/><PipelineSequence>'
            '<DistanceController distance="1"><Script code="near+=1"/></DistanceController>'
            '<SpeedController max_speed="0.1"><Script code="fast+=1"/></SpeedController>'
            '<MovePath path="0,2.5" speed="30" stopDistance="0.1"/></PipelineSequence></Sequence>'
        )), "--world", EXAMPLES / "trees" / "wall.yml")
        self.assertEqual(summary["variables"]["near"], 3)
        self.assertAlmostEqual(summary["variables"]["fast"],
                               summary["states"]["MovePath"]["time_s"], delta=4)


class Adapter(DryRunCase):
    def ported(self, *arguments):
        return subprocess.run([BUILD / "examples" / "trees" / "ported-nodes", *arguments],
                              capture_output=True, text=True, check=False)

    def test_ported_nodes_run_and_are_halted(self):
        result = self.ported()
        self.assertEqual((result.returncode, result.stdout.splitlines()), (0, [
            "robot: at x = 0.500000", "the arm stops short of x = 2", "robot: too slow"]))

    def test_an_exception_fails_the_run_at_its_node(self):
        result = self.ported(self.write("tree.xml", document("<Say/>")))
        self.assertEqual(result.returncode, 1)
        self.assertIn("node 'Say': there is nothing to say", result.stderr)

    def test_they_export_as_a_model(self):
        model = ElementTree.fromstring(self.ported("--model").stdout)
        self.assertEqual([port.get("type") for port in model.find(".//Action[@ID='MoveArm']")],
                         ["Pose", "int", "double"])
