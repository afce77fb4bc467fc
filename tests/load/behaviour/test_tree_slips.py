"""Slips that would change what the robot does are errors at load, without --strict."""

import json

from dry_run import DryRunCase, document
from support import STORED

SAMPLES = STORED / "tree-version-1"
DRIVE = '<Drive to="{goal}"/>'


def tree(name, body):
    return f'<BehaviorTree ID="{name}">{body}</BehaviorTree>'


def file(*parts):
    return f'<root BTCPP_format="4">{"".join(parts)}</root>'


def model(name, **defaults):
    ports = "".join(f'<input_port name="{key}" default="{value}"/>'
                    for key, value in defaults.items())
    return f'<TreeNodesModel><SubTree ID="{name}">{ports}</SubTree></TreeNodesModel>'


class SlipCase(DryRunCase):
    def check(self, status, text, *options):
        return self.expect(status, "check", "--stub-unknown", *options,
                           self.write("main.xml", text).name).stderr


class SubTreePorts(SlipCase):
    def use(self, status, attributes, body=DRIVE, others=""):
        return self.check(status, document(f'<SubTree ID="Go" {attributes}/>',
                                           tree("Go", body) + others))

    def test_with_or_without_a_model_and_autoremap(self):
        for remap in "", ' _autoremap="true"':
            for others in "", model("Go", goal="1;1"), model("Go", gaol="1;1"):
                for value in "3;0", "{there}":
                    self.assertRegex(
                        self.use(1, f'\n gaol="{value}"{remap}', others=others),
                        r"2:2: error: the tree 'Go' has no port 'gaol'; did you mean 'goal'\?")

    def test_however_it_is_misspelt(self):
        for given, used in (("Goal", "goal"), ("gol", "goal"), ("goals", "goal"), ("X", "x"),
                            ("foal", "goal"), ("maxWheelSpeed", "max_wheel_speed"),
                            ("wypoint_nme", "waypoint_name")):
            self.assertIn(f"did you mean '{used}'", self.use(1, f'{given}="1"',
                                                             f'<Drive to="{{{used}}}"/>'))

    def test_however_the_tree_uses_the_key(self):
        self.write("m.yml", "flow: {entry: a, states: {a: {class: Success, onEntry: "
                            "[goal, goal, get, put]}}}")
        inner = tree("Inner", DRIVE)
        for body in ('<Script code="x := goal"/>', '<Drive _skipIf="goal"/>', '<Drive goal="{=}"/>',
                     '<SetBlackboard output_key="goal" value="1"/>', '<StateMachine file="m.yml"/>',
                     '<WasEntryUpdated entry="goal"/>', '<SubTree ID="Inner" goal="{goal}"/>',
                     '<SubTree ID="Inner" _autoremap="true"/>'):
            with self.subTest(body):
                self.assertIn("'gaol'", self.use(1, 'gaol="1" _autoremap="true"', body, inner))
                self.use(0, 'goal="1" _autoremap="true"', body, inner)

    def test_a_port_that_only_the_model_knows(self):
        self.assertIn("'goal'", self.use(1, 'gaol="1"', "<Drive/>", model("Go", goal="2")))

    def test_in_version_3(self):
        for tag in 'SubTree gaol="there"', 'SubTreePlus gaol="3;0" __autoremap="1"':
            self.assertIn("'gaol'", self.check(1, document(f'<{tag} ID="Go"/>', tree("Go", DRIVE),
                                                           version="3")))

    def test_what_changes_nothing_or_is_another_name_loads(self):
        for attributes, body, others in (
                ('gaol="1" goal="2"', DRIVE, ""),
                ('goals="1"', '<Drive to="{goal}" via="{goals}"/>', ""),
                ('goals="1"', DRIVE, model("Go", goal="1", goals="2")),
                ('goal2="1" goal_x="1" pose="1" speed="1"', DRIVE, ""),
                ('min_speed="1" y="1"', '<Drive a="{max_speed}" b="{x}"/>', ""),
                ('gaol="1"', '<Drive to="{@goal}"/>', ""),
                ('gaol="1"', '<SubTree ID="Inner"/>', tree("Inner", DRIVE)),
                ('gaol="1"', '<SubTree ID="Inner" goal="2" _autoremap="true"/>',
                 tree("Inner", DRIVE))):
            with self.subTest(attributes):
                said = self.use(0, attributes + ' _autoremap="true"', body, others)
                self.assertNotIn("did you mean", said)

    def test_its_own_attributes(self):
        for given, meant in (("autoremap", "_autoremap"), ("_auto_remap", "_autoremap"),
                             ("_autormap", "_autoremap"), ("skipIf", "_skipIf")):
            self.assertIn(f"did you mean '{meant}'", self.use(1, f'{given}="true"'))


class UnusedAttributes(SlipCase):
    PLAN = '<ComputePathToPose goal="{goal}" path="{path}"/>'
    SHARES = ' _autoremap="true"'

    def use(self, status, attributes, body=PLAN, others=""):
        main = ('<Sequence><Script code="goal := \'1;1\'"/>'
                f'<SubTree ID="Go" {attributes}/></Sequence>')
        return self.check(status, document(main, tree("Go", body) + others))

    def test_it_is_an_error_where_the_tree_takes_its_parents_input_instead(self):
        inner = tree("Inner", self.PLAN.replace("{goal}", "{to}"))
        for attribute in 'goal_pose="3;0"', 'target="3;0"', 'target="{there}"':
            for body in self.PLAN, '<SubTree ID="Inner" to="{goal}"/>':
                with self.subTest(attribute + body):
                    self.assertRegex(self.use(1, attribute + self.SHARES, body, inner),
                                     r"error: .* never uses '\w+', and takes 'goal' from its")

    def test_an_input_with_no_type_must_have_a_related_name(self):
        body = '<Script code="x := goal"/>'
        self.assertIn("takes 'goal'", self.use(1, 'goal_pose="3;0"' + self.SHARES, body))
        self.assertIn("[unused-key]", self.use(0, 'target="3;0"' + self.SHARES, body))

    def test_it_is_a_warning_where_it_cannot_have_been_meant_for_one(self):
        writes_first = f'<Sequence><Script code="goal := \'2;2\'"/>{self.PLAN}</Sequence>'
        for attributes, body, others in (
                ('target="3;0"', self.PLAN, ""),
                ('target="3;0" goal="2;0"' + self.SHARES, self.PLAN, ""),
                ('target="fast"' + self.SHARES, self.PLAN, ""),
                ('target=""' + self.SHARES, self.PLAN, ""),
                ('target="{goal}"' + self.SHARES, self.PLAN, ""),
                ('target="3;0"' + self.SHARES, writes_first, ""),
                ('target="3;0"' + self.SHARES, self.PLAN.replace("{goal}", "{@goal}"), ""),
                ('target="3;0"' + self.SHARES, DRIVE, ""),
                ('target="3;0"' + self.SHARES, self.PLAN, model("Go", target="", goal=""))):
            with self.subTest(attributes + body):
                self.assertIn("warning: the tree 'Go' never uses 'target' [unused-key]",
                              self.use(0, attributes, body, others))

    def test_a_key_that_a_node_makes_for_itself_is_used(self):
        body = '<Arbiter><Reflex name="r"><A/><B/></Reflex><C/></Arbiter>'
        self.assertEqual(self.use(0, 'r.priority="{rank}"' + self.SHARES, body), "")


class Numbers(SlipCase):
    def test_a_speed_above_10_metres_a_second_is_refused(self):
        for node in ('<BackUp backup_speed="{}"/>', '<BackUp backup_speed="-{}"/>',
                     '<FollowPath path="0,0;1,0" speed="{}"/>', '<ObjectNear minSpeed="{}"/>',
                     '<SpeedController min_speed="{}"><A/></SpeedController>',
                     '<SpeedController max_speed="{}"><A/></SpeedController>'):
            with self.subTest(node):
                self.assertIn("must be at most 10", self.check(1, document(node.format(15))))
                self.check(0, document(node.format(10)))

    def test_a_blank_takes_the_default_and_says_so(self):
        self.assertIn("warning: 'wait_duration' is blank, so it has its default, 1",
                      self.check(0, document('<Wait wait_duration=""/>')))
        self.assertIn("warning: 'duration_ms' is blank, so it counts as not given",
                      self.check(0, document('<Idle duration_ms=""/>')))
        self.assertIn("Sleep needs 'msec'", self.check(1, document('<Sleep msec=""/>')))
        self.assertEqual(self.check(0, document('<Wait error_code_id="" server_name=""/>')), "")


class Others(SlipCase):
    def test_each_is_refused(self):
        for text, words in (
                (document('<A _skipif="true"/>'), "did you mean '_skipIf'"),
                (document('<A _whlie="true"/>'), "did you mean '_while'"),
                (document('<A _skipIf="a = 1"/>'), "[assigning-condition]"),
                (document('<A to="{goal"/>'), "a brace at each end"),
                (document('<Sequence><A/> Stop/> <B/></Sequence>'), "is a '<' missing"),
                (document('<Sequence> _skipIf="x"><A/></Sequence>'), "'>' too early"),
                (document("<A/>").replace('"Main"><A', '"Main" _while="ok"><A'), "node inside"),
                (document("<A/>").replace("BTCPP_format", "BTCPP_fromat"), "'BTCPP_format'"),
                (document("<A/>").replace("execute", "excute"), "'main_tree_to_execute'"),
                (document("<A/>", '<Include path="x.xml"/>'), "did you mean 'include'"),
                (document("<A/>", '<BehaviourTree ID="B"/>'), "did you mean 'BehaviorTree'"),
                (document('<Sequence><Script code="limit := 1"/><Roam distance="{limti}"/>'
                          "</Sequence>"), "did you mean 'limit'")):
            with self.subTest(words):
                first = self.check(1, text).splitlines()[0]
                self.assertIn(": error: ", first)
                self.assertIn(words, first)

    def test_what_is_harmless_loads(self):
        for text in (document('<Sequence> // a -> b <A _uid="1" _description="a"/>/></Sequence>'),
                     document("<A/>", "<TreeNodeModel/>"),
                     document('<Roam distance="{from_the_host}"/>'),
                     document("<A/>").replace('"4" main', '"4"main')):
            self.check(0, text)


class OneIdTwice(SlipCase):
    USER = document('<SubTree ID="Go"/>')

    def test_in_two_files_of_a_library(self):
        self.write("lib/go.xml", file(tree("Go", "<A/>")))
        self.write("lib/other.xml", file(tree("Other", "<A/>")))
        for name in "go (copy).xml", "old/go.xml":
            copy = self.write(f"lib/{name}", file(tree("Go", "<B/>")))
            errors = self.check(1, self.USER, "--library", "lib")
            for words in f"lib/{name}", "lib/go.xml", "[duplicate-name]":
                self.assertIn(words, errors)
            self.check(0, document('<SubTree ID="Other"/>'), "--library", "lib")
            copy.unlink()

    def test_an_earlier_library_settles_it(self):
        for name, leaf in ("one/go.xml", "A"), ("two/a.xml", "B"), ("two/b.xml", "B"):
            self.write(name, file(tree("Go", f"<{leaf}/>")))
        self.ticks('<SubTree ID="Go"/>', ["S A:S"], A="S", B="S",
                   options=["--library", "one", "--library", "two"])

    def test_in_one_file(self):
        twice = tree("Go", "<A/>") + "\n" + tree("Go", "<B/>")
        self.assertRegex(self.check(1, document("<A/>", twice)), "2:1: error: .*on line 1")
        self.write("lib/go.xml", file(twice))
        self.assertRegex(self.check(1, self.USER, "--library", "lib"), "go.xml:2:1: error")

    def test_in_two_includes_unless_the_file_has_its_own(self):
        for name in "ab":
            self.write(f"{name}.xml", file(tree("Go", "<A/>")))
        both = '<include path="a.xml"/><include path="b.xml"/>'
        self.assertRegex(self.check(1, document('<SubTree ID="Go"/>', both)), "b.xml:.*'a.xml'")
        self.ticks('<SubTree ID="Go"/>', ["S B:S"], both + tree("Go", "<B/>"), A="S", B="S")
        self.write("b.xml", file('<include path="a.xml"/>'))
        self.ticks('<SubTree ID="Go"/>', ["S A:S"], both, A="S")

    def test_a_broken_file_does_not_hand_over_to_a_later_library(self):
        self.write("one/go.xml", file(tree("Go", "<Sequence><A/>")))
        self.write("two/go.xml", file(tree("Go", "<B/>")))
        self.assertRegex(self.check(1, self.USER, "--library", "one", "--library", "two"),
                         "one/go.xml:.*error: .*'two/go.xml'")
        self.check(0, self.USER, "--library", "two", "--library", "one")

    def test_the_defaults_beside_a_tree_beat_a_stale_copy(self):
        self.write("lib/a.xml", file(tree("A", "<AlwaysSuccess/>"), model("Go", n="1")))
        self.write("lib/go.xml", file(tree("Go", '<Script code="@got := n"/>'), model("Go", n="2")))
        self.assertEqual(self.ticks('<SubTree ID="Go"/>', ["S"], options=["--library", "lib"]),
                         {"got": 2})

    def test_two_inputs_of_a_dry_run_for_one_entry(self):
        path = self.write("tree.xml", document(
            '<Sequence><SubTree ID="Go" name="a" d="{far}"/><SubTree ID="Go" name="b" d="{far}"/>'
            "</Sequence>", tree("Go", '<Sleep msec="{d}"/>')))
        script = self.write("s.json", json.dumps({"ticks": 1, "inputs": {"a::d": 1, "b::d": 2}}))
        result = self.expect(1, "dry-run", path, "--script", script)
        self.assertIn("one entry, 'far'", result.stderr)
        output, _ = self.play(path, {"ticks": 1, "inputs": {"a::d": 1, "b::d": 1}})
        self.assertEqual(output["blackboard"], {"far": 1})


class LibraryFiles(SlipCase):
    def test_check_takes_several_trees_with_no_main_one_and_run_does_not(self):
        trees = tree("A", '<SubTree ID="B" n="1"/>'), tree("B", '<Sleep msec="{n}"/>')
        self.assertEqual(self.check(0, file(*trees), "--strict"), "")
        self.assertIn("[no-main-tree]", self.expect(1, "run", "--agent", "main.xml").stderr)
        self.write("executor.yml", "agent: main.xml")
        self.assertIn("[no-main-tree]", self.expect(1, "check", "executor.yml").stderr)

    def test_each_tree_is_checked(self):
        for body, code in (('<Sleep msecs="1"/>', "unknown-port"),
                           ('<SubTree ID="Nowhere"/>', "unknown-tree"),
                           ('<SubTree ID="Bad"/>', "recursion"),
                           ('<SubTree ID="Go" gaol="1"/>', "unknown-port")):
            for order in 1, -1:
                trees = [tree("Go", DRIVE), tree("Bad", body)][::order]
                self.assertIn(f"[{code}]", self.check(1, file(*trees)))


class StoredByTheFirstRelease(SlipCase):
    def test_a_snapshot_resumes_though_ports_and_defaults_have_changed(self):
        summary = self.run_json("-c", STORED / "snapshot-version-1/executor.yml", "--agent",
                                SAMPLES / "tree.xml", "--resume", SAMPLES / "tree.snapshot")
        self.assertEqual((summary["status"], summary["variables"]["tries"]), ("SUCCESS", 4))
        self.assertAlmostEqual(summary["states"]["Wait"]["time_s"], 3.5, delta=0.15)

    def test_a_recording_replays_though_its_files_would_now_be_refused(self):
        # It has a misspelt port and hook, a tree twice in its library, and a Wait of its own.
        result = json.loads(self.expect(0, "replay", "--json", SAMPLES / "slips.mcap").stdout)
        self.assertEqual((result["matches"], result["steps"]), (True, 13))
