"""The contract of `fsmbot run`, `check`, `rpn` and `graph`."""

import json
import os
import pty
import signal
import subprocess
import time
from xml.etree import ElementTree

from support import BUILD, EXAMPLES, FSMBOT, TestCase

HUNT = ("-c", EXAMPLES / "executor.yml")

# The three examples of Wheelly's wiki, in its own spelling of classes and programs.
IDLE = """---
$schema: https://mmarini.org/wheelly/agent-state-machine-schema-0.4
class: org.mmarini.wheelly.engines.StateMachineAgent
flow:
  entry: idle
  states:
    idle:
      $id: https://mmarini.org/wheelly/state-halt-schema-0.1
      class: org.mmarini.wheelly.engines.HaltState
      scanInterval: 1000
      minSensorDir: -90
      maxSensorDir: 90
      sensorDirNumber: 9
      transitions:
        ".*Blocked":
          to: avoid
    avoid:
      $id: https://mmarini.org/wheelly/state-avoid-schema-0.1
      class: org.mmarini.wheelly.engines.AvoidingState
      safeDistance: 0.1
      transitions:
        completed:
          to: idle
"""

COPY_PATH = """flow:
  entry: search
  onInit: [aKey, 1, 2, add, put]
  states:
    search:
      class: org.mmarini.wheelly.engines.SearchUnknownState
      transitions:
        completed:
          to: move
          onTransition:
            - move.path
            - search.path
            - get
            - put
    move:
      class: org.mmarini.wheelly.engines.MovePathState
      transitions:
        completed: {to: rest}
    rest: {class: HaltState}
"""

FAILS_LATER = """flow:
  entry: go
  states:
    go:
      class: MoveToState
      y: 3
      timeout: 2000
      transitions:
        timeout: {to: go, onTransition: [go.timeout, late, get, put]}
        completed: {to: go, onTransition: [late, 1, put]}
"""


def read_trace(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


class WikiExamples(TestCase):
    def test_the_idle_agent_scans_and_backs_away_from_a_wall(self):
        agent = self.write("idle.yml", IDLE)
        summary = self.run_json("--agent", agent, "-t", 60, "--trace", "t.jsonl")
        self.assertEqual((summary["final_state"], summary["distance_m"]), ("idle", 0))
        self.assertEqual(len({step["head"] for step in read_trace(self.folder / "t.jsonl")}), 9)
        summary = self.run_json("--agent", agent, "-t", 60, "--start", "0,4.72")
        self.assertEqual(
            (summary["final_state"], summary["states"]["avoid"]["entries"]), ("idle", 1)
        )
        self.assertGreater(summary["distance_m"], 0.1)

    def test_the_checker_sees_that_the_idle_agent_leaves_blocked_unhandled(self):
        self.write("idle.yml", IDLE)
        self.assertIn(
            "idle.yml:7:5: warning: state 'idle' has no transition for 'blocked';",
            self.expect(0, "check", "idle.yml").stderr,
        )
        self.assertIn(
            "idle.yml:7:5: error:", self.expect(1, "check", "--strict", "idle.yml").stderr
        )

    def test_a_search_hands_its_path_to_move_path(self):
        summary = self.run_json("--agent", self.write("a.yml", COPY_PATH), "-t", 60)
        self.assertEqual(summary["final_state"], "rest")
        self.assertEqual(summary["variables"]["aKey"], 3)
        self.assertEqual(
            summary["variables"]["move.target"], summary["variables"]["search.path"][-1]
        )
        self.assertGreater(summary["distance_m"], 0.1)


class Run(TestCase):
    def test_the_summary_and_the_trace_agree(self):
        summary = self.run_json(*HUNT, "--localTime", 900, "--trace", "t.jsonl")
        trace = read_trace(self.folder / "t.jsonl")
        self.assertEqual((summary["robot_time_s"], summary["steps"]), (900, len(trace)))
        self.assertEqual(summary["final_state"], "watch")
        self.assertEqual(len(trace[-1]["true_labels"]), 1)
        changes = [
            (before, after) for before, after in zip(trace, trace[1:]) if before["signal"] != "none"
        ]
        self.assertEqual(sum(s["entries"] for s in summary["states"].values()), len(changes) + 1)
        self.assertEqual(summary["variables"]["watch.entryTime"], changes[-1][0]["t_ms"])

    def test_the_seed_decides_the_run(self):
        hashes = [
            self.run_json(*HUNT, "-t", 300, "--seed", seed)["trace_hash"] for seed in (1, 1, 2)
        ]
        self.assertEqual(hashes[0], hashes[1])
        self.assertNotEqual(hashes[0], hashes[2])

    def test_every_build_gives_the_pinned_hash(self):
        """A change to the library may change it; a compiler or a CPU may not."""
        self.assertEqual(
            self.run_json(*HUNT, "-t", 1800, "--seed", 7)["trace_hash"], "12b42a6a9e1d85cd"
        )

    def test_an_agent_alone_does_not_read_the_executor_file(self):
        self.write("executor.yml", "[not yaml")
        self.expect(0, "run", "--agent", EXAMPLES / "agents" / "patrol.yml", "-t", 1)
        self.assertIn("executor.yml:", self.expect(1, "run", "-t", 1).stderr)

    def test_bad_input_ends_before_anything_is_written(self):
        self.write("a.yml", "flow: {entry: a, states: {a: {class: Hal}}}")
        result = self.expect(1, "run", "--agent", "a.yml", "--trace", "t.jsonl", "--json")
        self.assertRegex(result.stderr, r"^a.yml:1:38: error: .* \[unknown-class\]\n$")
        self.assertEqual((result.stdout, os.listdir(self.folder)), ("", ["a.yml"]))
        self.expect(1, "run", *HUNT, "--plot", "no/such.svg")
        self.expect(1, "run", *HUNT, "--save-map", "no/such.yaml")

    def test_a_fault_while_running_exits_3_with_its_place(self):
        self.write("a.yml", FAILS_LATER)
        result = self.expect(3, "run", "--agent", "a.yml", "--json")
        self.assertIn("a.yml:9:54: error: variable 'late' has no value", result.stderr)
        self.assertEqual(json.loads(result.stdout)["robot_time_s"], 2)

    def test_a_full_disk_is_a_failure(self):
        self.assertIn("cannot write", self.expect(3, "run", *HUNT, "--trace", "/dev/full").stderr)

    def test_wrong_usage_exits_2(self):
        for arguments in (
            [],
            ["fly"],
            ["run", "--nope"],
            ["run", "-t"],
            ["run", "-t", "1h"],
            ["run", "x.yml"],
            ["run", "--speed", "0"],
            ["check"],
            ["rpn"],
            ["graph"],
            ["plan", "m.map"],
        ):
            self.assertEqual(self.expect(2, *arguments).stdout, "")
        for arguments in (["--help"], ["-v"], ["run", "-h"], ["run", "--version"], ["plan", "-h"]):
            self.assertIn("fsmbot", self.expect(0, *arguments).stdout)

    def test_an_interrupt_ends_with_the_summary_and_a_terminal_shows_progress(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen(
            [FSMBOT, "run", *HUNT, "--speed", "20"],
            stdout=subprocess.PIPE,
            stderr=theirs,
            text=True,
        ) as run:
            os.close(theirs)
            self.assertIn(b"%", os.read(ours, 100))
            run.send_signal(signal.SIGINT)
            self.assertIn("Final state", run.stdout.read())
        self.assertEqual(run.returncode, 130)

    def test_speed_holds_a_run_back(self):
        began = time.monotonic()
        self.expect(0, "run", *HUNT, "-s", "-t", 3, "--speed", 10)
        self.assertGreater(time.monotonic() - began, 0.3)

    def test_the_picture_is_svg_whatever_the_names(self):
        agent = self.write(
            "<&>.yml", 'flow: {entry: "<a>&\\"", states: {"<a>&\\"": {class: Mapping}}}'
        )
        self.expect(0, "run", "--agent", agent, "-t", 100, "--plot", "p.svg", "--trace", "t.jsonl")
        picture = ElementTree.parse(self.folder / "p.svg")
        self.assertIn('<a>&"', picture.find("{*}text").text)
        self.assertGreater(len(picture.find("{*}path").get("d")), 500)
        self.assertEqual(read_trace(self.folder / "t.jsonl")[0]["state"], '<a>&"')

    def test_a_saved_map_serves_as_a_world_and_as_a_starting_map(self):
        explorer = ("--agent", EXAMPLES / "agents" / "explorer.yml")
        first = self.run_json(*explorer, "-t", 1500, "--save-map", "m.yaml")["map"]
        resumed = self.run_json(*explorer, "-t", 0, "--map", "m.yaml")["map"]
        self.assertEqual(resumed["unknown"], first["unknown"])
        inside = self.run_json(*explorer, "-t", 1500, "--world", "m.yaml")["map"]
        self.assertAlmostEqual(inside["empty"] / first["empty"], 0.95, delta=0.1)


class RunTrees(TestCase):
    def tree(self, name, body):
        return self.write(name, f'<root BTCPP_format="4">{body}</root>')

    def test_a_run_ends_with_its_tree_and_finds_subtrees_in_a_library(self):
        self.tree("library/nap.xml", '<BehaviorTree ID="Nap"><Sleep msec="2000"/></BehaviorTree>')
        agent = self.tree(
            "a.xml",
            '<BehaviorTree ID="Good"><SubTree ID="Nap"/></BehaviorTree>'
            '<BehaviorTree ID="Bad"><AlwaysFailure/></BehaviorTree>',
        )
        options = ("--agent", agent, "--library", "library", "--tree")
        summary = self.run_json(*options, "Good")
        self.assertEqual((summary["status"], summary["robot_time_s"]), ("SUCCESS", 2))
        self.assertIn("FAILURE", self.expect(1, "run", *options, "Bad").stdout)

    def test_a_plugin_and_a_process_add_leaves_to_run_and_check(self):
        agent = self.tree(
            "a.xml",
            '<BehaviorTree ID="T"><Sequence><Ask/><Creep distance="0.2"/>'
            "</Sequence></BehaviorTree>",
        )
        child = self.write("ask.sh", """read request; echo '{"status": "SUCCESS"}'""")
        own = ("--plugin", BUILD / "examples/objectives/creep.so", "--leaf", f"Ask=sh {child}")
        self.expect(1, "check", agent)
        self.expect(0, "check", *own, agent)
        summary = self.run_json("--agent", agent, *own)
        self.assertEqual(summary["status"], "SUCCESS")
        self.assertGreater(summary["distance_m"], 0)

    def test_check_follows_an_executor_file_to_a_tree(self):
        self.tree("a.xml", '<BehaviorTree ID="T"><Sleeep/></BehaviorTree>')
        result = self.expect(1, "check", self.write("e.yml", "agent: a.xml"))
        self.assertIn("[unknown-node]", result.stderr)


class OtherCommands(TestCase):
    def test_check_knows_scenario_files(self):
        self.expect(0, "check", *EXAMPLES.rglob("*.scenario.yml"))
        self.expect(1, "check", self.write("a.scenario.yml", "agent: gone.yml"))

    def test_rpn_prints_the_store(self):
        result = self.expect(
            0,
            "rpn",
            *"aKey 1 2 add put m -1 put t time put i 1 0 div put s hi put d 0.1 put".split(),
        )
        self.assertEqual(
            json.loads(result.stdout),
            {"aKey": 3, "m": -1, "t": 0, "i": "Infinity", "s": "hi", "d": 0.1},
        )
        self.assertIn(":1:2: error: 'add' needs two", self.expect(1, "rpn", "1", "add").stderr)

    def test_check_goes_through_every_file(self):
        self.write(
            "bad.yml", "flow: {entry: a, onInit: x y get put, states: {a: {class: Passive}}}"
        )
        result = self.expect(1, "check", "bad.yml", "gone.yml", EXAMPLES / "executor.yml")
        self.assertEqual(
            [line.split(": ")[1][:7] for line in result.stdout.splitlines()],
            ["1 error", "1 error", "ok"],
        )
        self.expect(0, "check", "--input", "y", "bad.yml")

    def test_our_own_examples_have_no_warning(self):
        files = [*EXAMPLES.glob("agents/*.yml"), *EXAMPLES.glob("robots/*.yml")]
        self.assertEqual(self.expect(0, "check", "--strict", *files).stderr, "")

    def test_graphviz_draws_the_graph_with_names_as_text(self):
        name = 'a"]; x -> y \\N &amp;'
        self.write(
            "a.json",
            json.dumps(
                {
                    "flow": {
                        "entry": name,
                        "states": {
                            name: {
                                "class": "Avoiding",
                                "transitions": {"comp.*": {"to": "b"}, "blocked": {"to": "b"}},
                            },
                            "b": {"class": "Passive"},
                        },
                    }
                }
            ),
        )
        dot = self.expect(0, "graph", "a.json").stdout
        svg = subprocess.run(
            ["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True
        )
        texts = [text.text for text in ElementTree.fromstring(svg.stdout).findall(".//{*}text")]
        self.assertCountEqual(texts, [name, "(Avoiding)", "b", "(Passive)", "comp.*", "blocked"])
        mermaid = self.expect(0, "graph", "--format", "mermaid", "a.json").stdout.splitlines()
        self.assertEqual(
            (mermaid[0], mermaid[-1]), ("stateDiagram-v2", "  n1 --> n2 : comp.#42;, blocked")
        )
        self.assertNotIn('"', mermaid[1])


class ExampleHosts(TestCase):
    def output_of(self, name, *arguments):
        return subprocess.run(
            [BUILD / "examples" / name, *arguments], capture_output=True, text=True, check=True
        ).stdout

    def test_the_null_driver_drives_the_patrol(self):
        output = self.output_of("null-driver", EXAMPLES / "agents" / "patrol.yml")
        self.assertEqual(output.count("round: completed"), 2)

    def test_the_custom_robot_wanders(self):
        self.assertRegex(self.output_of("custom-robot"), r"Drove \d\d+ m, turned away \d\d+ times")
