"""Poses and lists of poses: their spellings, their conversions, and each form that stores them."""

import json
import math

from dry_run import DryRunCase, document

UP = "0;0;0.70710678118654752;0.70710678118654752"  # A quarter turn, as a quaternion.
COPY = '<ConcatenatePaths input_path1="{}" input_path2="{{none}}" output_path="{{out}}"/>'


def rounded(value):
    return [rounded(item) for item in value] if isinstance(value, list) else round(value, 9)


class Poses(DryRunCase):
    def entries(self, body, *options):
        tree = self.write("tree.xml", document(f"<Sequence>{body}</Sequence>"))
        return self.run_json("--agent", tree, "-t", 30, *options)["variables"]

    def test_the_spellings_of_a_pose(self):
        body = '<ForceSuccess><ArePosesNear ref_pose="{pose}" target_pose="0;0"/></ForceSuccess>'
        for text, value in {
            "1;2": [1, 2], "1;2;-3": [1, 2, -3], "[1, 2, 0.5]": [1, 2, 0.5], " 1 2 3 ": [1, 2, 3],
            f"0;map;1;2;9;{UP}": [1, 2, math.pi / 2],
            "1700000000000000000;;1;2;0;0;0;0;1": [1, 2, 0],
            "0;map;1;2;0;0;0;3;3": [1, 2, math.pi / 2],
        }.items():
            with self.subTest(text):
                self.assertEqual(rounded(self.entries(body, "--set", f"pose={text}")["pose"]),
                                 rounded(value))
        self.assertEqual(self.entries(body, "--set", "pose=front door")["pose"], "front door")

    def test_the_spellings_of_a_list(self):
        two = f"0;map;1;2;0;{UP};0;map;3;4;0;0;0;0;1"
        for text, value in {
            "1,2;3,4": [[1, 2], [3, 4]], "1,2,3;4,5": [[1, 2, 3], [4, 5]], "1;2;3": [[1, 2, 3]],
            "[[1, 2], [3, 4, 5]]": [[1, 2], [3, 4, 5]], two: [[1, 2, math.pi / 2], [3, 4, 0]],
            f"0;map;{two}": [[1, 2, math.pi / 2], [3, 4, 0]],
        }.items():
            with self.subTest(text):
                self.assertEqual(rounded(self.entries(COPY.format(text))["out"]), rounded(value))

    def test_what_is_no_pose_is_refused_at_load(self):
        nodes = [f'<ComputePathToPose goal="{text}"/>' for text in (
            "1", "1;2;3;4", "1;2;nan", "1;2;1e10", "a;b", "0;base_link;1;2;0;0;0;0;1",
            "0;map;1;2;0;0;0;1", "0;map;1;2;0;0;0;0;1;1", "9" * 400 + ";map;1;2;0;0;0;0;1")]
        for node in nodes + [COPY.format(text) for text in ("1,2;3", "1;2;3;4", "hall")]:
            with self.subTest(node[:60]):
                self.assertIn("[bad-value]",
                              self.expect(1, "check", self.write("t.xml", document(node))).stderr)

    def test_a_script_and_a_loop_pass_them_on(self):
        found = self.entries(
            '<Script code="pose := \'1;2\'; plain := pose; pose = \'hall\'; pose = \'1;2;3\';'
            ' turned := pose; pose = plain"/>' + COPY.format("1,2;3,4,5")
            + '<ForEach vector_in="{out}" out="{last}"><AlwaysSuccess/></ForEach>'
            '<ArePosesNear ref_pose="{pose}" target_pose="{last}" tolerance="3"/>')
        self.assertEqual([found[key] for key in ("pose", "last")], [[1, 2], [3, 4, 5]])

    def test_a_state_takes_a_list_and_a_port_for_a_path_drops_the_heading(self):
        agent = self.write("agent.yml", """
flow:
  entry: plan
  states:
    plan:
      class: ComputePathThroughPoses
      goals: [[0, 0.5], [0.5, 0.5, 3]]
      start: [0, 0, 1]
      onExit: [drive.path, plan.path, get, put]
      transitions: {success: {to: drive}, failure: {to: plan}}
    drive: {class: MovePath, transitions: {completed: {to: done}, .*locked: {to: plan}}}
    done: {class: Success}
""")
        result = self.run_json("--agent", agent, "-t", 60)
        self.assertEqual((result["final_state"], result["variables"]["plan.start"],
                          result["variables"]["plan.path"][-1]), ("done", [0, 0, 1], [0.5, 0.5, 3]))

    def test_a_snapshot_and_a_recording_keep_them(self):
        tree = self.write("tree.xml", document(
            '<Sequence><GetCurrentPose current_pose="{start}"/><ComputePathThroughPoses '
            'goals="0,1;1,1,3" path="{path}"/><FollowPath path="{path}"/></Sequence>'))
        whole = self.run_json("--agent", tree, "-t", 60, "-d", "run.rec")
        self.assertEqual((whole["status"], whole["variables"]["path"][-1]), ("SUCCESS", [1, 1, 3]))
        self.expect(0, "replay", "run.rec")
        self.run_json("--agent", tree, "-t", 2, "--checkpoint", "run.snap")
        resumed = self.run_json("--agent", tree, "-t", 60, "--resume", "run.snap")
        self.assertEqual(json.dumps(resumed["variables"]), json.dumps(whole["variables"]))
