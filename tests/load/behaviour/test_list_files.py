"""Priority lists as files: finding and nesting them, their settings, faults and shadows."""

import json
import re

from support import EXAMPLES, TestCase

POWER = ["--library", EXAMPLES / "power"]


def signal(name="battery", **keys):
    return {"conditionType": "Signal", "signal": name, **keys}


def combined(kind, *conditions):
    return {"conditionType": kind, "conditions": conditions}


def wait(name, when=None, **keys):
    return {"behaviorID": name, "behaviorClass": "Wait", "wantsToBeActivatedCondition": when,
            **keys}


def dispatcher(*children, kind="StrictPriority", **keys):
    return {"behaviorClass": f"Dispatcher{kind}", "behaviors": children, **keys}


def script(code):
    return f"{{behaviorClass: Script, code: '{code}'}}"


class Files(TestCase):
    def variables(self, name, *options):
        return self.run_json("--agent", name, "-t", 2, *options)["variables"]

    def test_json_with_comments_and_behaviours_that_name_one_another(self):
        self.write("a.json", """// The first one runs.
[
  {"behaviorID": "Main", "behaviorClass": "DispatcherQueue",
   "behaviors": ["Zero", "Count", "Count", {"behavior": "Count", "cancelCondition": "Enough"}]},
  {"behaviorID": "Zero", "behaviorClass": "Script", "code": "n := 0"}, // A comment.
  {"behaviorID": "Count", "behaviorClass": "Script", "code": "n += 1"},
  {"conditionID": "Enough", "conditionType": "Variable", "variable": "n", "above": 1}
]""")
        self.expect(0, "check", "--strict", "a.json")
        self.assertEqual(self.variables("a.json")["n"], 2)
        self.assertEqual(self.variables("a.json", "--tree", "Zero")["n"], 0)

    def test_an_id_is_found_in_the_file_then_beside_it_then_in_each_library(self):
        self.write("own/a.yml", "behavior: Part")
        for place, path in enumerate(["two/Part.yaml", "one/Part.yml", "own/Part.json"]):
            self.write(path, json.dumps({"behaviorClass": "Script", "code": f"n := {place}"}))
            self.assertEqual(
                self.variables("own/a.yml", "--library", "one", "--library", "two")["n"], place)
        self.write("own/a.yml", "[{behaviorID: Main, behavior: Part},"
                   "{behaviorID: Part, behaviorClass: Script, code: 'n := 3'}]")
        self.assertEqual(self.variables("own/a.yml")["n"], 3)

    def test_the_three_formats_nest_in_one_another(self):
        self.write("top.yml", "{behaviorClass: DispatcherQueue, behaviors: ["
                   + script("n := 1") + ", parts/machine.yml, parts/tree.xml]}")
        self.write("parts/machine.yml", """flow:
  entry: list
  states:
    list: {class: BehaviorTree, file: digit.yml, transitions: {'.*': {to: done}}}
    done: {class: Success}""")
        self.write("parts/tree.xml", """<root BTCPP_format="4"><BehaviorTree ID="t"><Sequence>
            <Script code="n := n * 10 + 3"/><PriorityList file="digit.yml"/>
            </Sequence></BehaviorTree></root>""")
        self.write("parts/digit.yml", "behavior: " + script("n := n * 10 + 2"))
        self.expect(0, "check", "--strict", "top.yml")
        self.assertEqual(self.variables("top.yml")["n"], 1232)

    def test_the_outermost_setting_wins_and_means_what_it_does_in_its_own_file(self):
        self.write("lib/Part.yml", """
- behaviorID: Part
  behaviorClass: DispatcherQueue
  settings: {first: 'a := 1', second: 'b := 1', third: 'c := 1', slot: null, empty: null}
  behaviors: [Mine, $slot, $empty, {behaviorClass: Script, code: $second},
              {behaviorClass: Script, code: $third},
              {behaviorClass: SetBlackboard, output_key: price, value: $$5}]
- {behaviorID: Mine, behaviorClass: Script, code: $first}""")
        self.write("lib/Middle.yml",
                   "{behavior: Part, settings: {second: 'b := 2', third: 'c := 2'}}")
        self.write("a.yml", """
- {behaviorID: Main, behavior: Middle, settings: {third: 'c := 3', slot: Mine}}
- {behaviorID: Mine, behaviorClass: Script, code: 'd := 4'}""")
        self.assertEqual(self.variables("a.yml", "--library", "lib"),
                         {"a": 1, "b": 2, "c": 3, "d": 4, "price": "$5"})

    def test_a_behaviour_may_be_given_itself_as_a_setting(self):
        self.write("Twice.yml", "{behaviorClass: DispatcherQueue, settings: {it: null},"
                   " behaviors: [$it, $it]}")
        self.write("a.yml", "{behaviorClass: DispatcherQueue, behaviors: [" + script("n := 0")
                   + ", {behavior: Twice, settings: {it: Four}}]}")
        self.write("Four.yml", "{behavior: Inner}")
        self.write("Inner.yml", script("n += 1"))
        self.assertEqual(self.variables("a.yml")["n"], 2)
        self.write("Four.yml", "{behavior: Twice, settings: {it: Inner}}")
        self.assertEqual(self.variables("a.yml")["n"], 4)

    def test_faults_have_a_place_and_a_hint(self):
        def condition(text):
            return f"{{behaviorClass: Wait, cancelCondition: {text}}}"

        for text, message in [
            ("behaviorClass: DispatcherQeue", "1:16: .*did you mean 'DispatcherQueue'"),
            ("behaviorID: A", "needs a 'behaviorClass'"),
            ("behaviorClass: DispatcherQueue", "needs at least 1 child"),
            ("{behaviorClass: Wait, cancelCondtion: X}", "1:23: .*did you mean 'cancelCondition'"),
            ("{behaviorClass: Wait, duration_ms: -1}", "1:36: .*out-of-range"),
            ("{behaviorClass: Wait, duration_ms: {a: 1}}", "single value"),
            ("{behaviorClass: Wait, behaviors: [{behaviorClass: Wait}]}", "is a leaf"),
            ("{behaviorClass: DispatcherQueue, behaviors: A}", "must be a list"),
            ("{behaviorClass: DispatcherQueue, behaviors: [[A]]}", "an ID, a file or a mapping"),
            ("[{behaviorID: A, behavior: Bee}, {behaviorID: Bea, behaviorClass: Wait}]",
             "1:28: .*did you mean 'Bea'.*unknown-behaviour"),
            ("[{behaviorID: A, behavior: B}, {behaviorID: B, behavior: A}]", "'A' uses itself"),
            ("behavior: a.yml", "uses itself"),
            ("behavior: absent.yml", "cannot find"),
            ("[{behaviorID: A, behaviorClass: Wait}, {behaviorID: A}]", "duplicate-name"),
            ("[{behaviorID: A, behaviorClass: Wait}, {behaviorClass: Wait}]", "each item"),
            ("[{behaviorID: A, behaviorClass: Wait}, {behaviorID: B}]", "nothing names 'B'"),
            ("{behaviorClass: Wait, duration_ms: $tim, settings: {time: 1}}", "mean 'time'"),
            ("{behaviorClass: Wait, duration_ms: $a, settings: {a: $a}}", "made of itself"),
            ("{behaviorClass: Inverter, behavior: $a, settings: {a: {behavior: $a}}}", "nested"),
            ("{behavior: PowerManagement, settings: {lowBatery: 0.3}}",
             "a.yml:1:40: .*did you mean 'lowBattery'"),
            ("{behavior: PowerManagement, settings: {lowBattery: low}}", "a.yml:1:52: .*number"),
            ("{behavior: PowerManagement, settings: {deepSleepWakesOn: [tuch]}}", "mean 'touch'"),
            (condition("{signal: a}"), "needs a 'conditionType'"),
            (condition("{conditionType: and}"), "did you mean 'And'"),
            (condition("{conditionType: Signal}"), "needs 'signal'"),
            (condition("{conditionType: Signal, signal: a, hysteresis: 1}"), "needs 'above' or"),
            (condition("{conditionType: Signal, signal: a, above: 2, below: 1}"), "nothing is"),
            (condition("{conditionType: Signal, signal: a, above: 2, equals: 1}"), "neither"),
            (condition("{conditionType: Variable, variable: a}"), "a condition reads 'a'"),
        ]:
            with self.subTest(text):
                self.write("a.yml", text)
                faults = self.expect(1, "check", "--strict", *POWER, "a.yml").stderr
                self.assertRegex(faults, message)
                self.assertEqual(faults.count("error:"), 1, faults)

    def test_a_diagram_has_ranks_and_conditions_on_its_arrows(self):
        urgent = combined("And", signal(below=0.2), combined("Not", combined(
            "Or", signal("a"), signal("b", conditionID="Busy"))))
        self.write("a.json", json.dumps(dispatcher(
            wait("High", urgent, cancelCondition=signal("c"), cooldown_ms=5), wait("Low"))))
        dot = self.expect(0, "graph", "a.json").stdout
        self.assertEqual(re.findall(r'label="(.*)"', dot), [
            r"PriorityList\n(BehaviorTree)", "DispatcherStrictPriority", r"High\n(Idle)",
            "1, cooldown, when battery below 0.2 and not (a or Busy), until c",
            r"Low\n(Idle)", "2"])
        self.assertRegex(self.expect(0, "graph", "--mermaid", "a.json").stdout,
                         r'n1 -->\|"2"\| n\d+')

    def test_the_shipped_files_check_cleanly(self):
        self.expect(0, "check", "--strict", *(EXAMPLES / "power").iterdir())


class Shadows(TestCase):
    def warnings(self, behaviour):
        self.write("a.json", json.dumps(behaviour))
        return self.expect(0, "check", "a.json").stderr

    def test_quiet_modes_way_home_is_shadowed_by_an_emergency_that_outranks_it(self):
        low, hot = signal(below=0.2), signal("temperature", above=60)
        emergency = wait("Emergency", combined("Or", low, hot), cancelCondition=combined(
            "And", signal(above=0.25), signal("temperature", below=55)))
        quiet = dispatcher(wait("GoHome", low), wait("KeepQuiet"),
                           wantsToBeActivatedCondition=signal("quiet"))
        self.assertRegex(self.warnings(dispatcher(emergency, quiet)),
                         r"^a.json:1:\d+: warning: 'GoHome' can never start: .*'Emergency'.*"
                         r"\[shadowed\]\n$")
        self.assertEqual(self.warnings(dispatcher(quiet, emergency)), "")

    def test_what_shadows_and_what_does_not(self):
        low, lower = signal(below=0.2), signal(below=0.1)
        for high, shadowed, free in [
            (wait("H"), low, NotImplemented),
            (wait("H", low), lower, signal(below=0.3)),
            (wait("H", low), signal(equals=0.1), signal(equals=0.2)),
            (wait("H", low), combined("And", signal("a"), low), combined("Or", signal("a"), low)),
            (wait("H", low), signal(below=0.1, hysteresis=0.05), signal(below=0.1, hysteresis=0.2)),
            (wait("H", low), signal(below=0.2, holdTime_ms=5), signal("other", below=0.2)),
            (wait("H", signal(holdTime_ms=5)), signal(holdTime_ms=6), signal(holdTime_ms=4)),
            (wait("H", signal()), signal(above=0), signal(above=-1)),
            (wait("H", combined("Not", lower)), combined("Not", low), signal(above=0)),
            (wait("H", cancelCondition=low), signal(above=0.3), None),
            (dispatcher(wait("H", signal("a")), wait("I", low), kind="Queue"), low, None),
            (wait("H", low, cooldown_ms=1), NotImplemented, low),
            (wait("H", signal(below="{limit}")), NotImplemented, low),
        ]:
            for condition, count in ((shadowed, 1), (free, 0)):
                if condition is not NotImplemented:
                    with self.subTest(high=high, low=condition):
                        self.assertEqual(self.warnings(
                            dispatcher(high, wait("L", condition))).count("shadowed"), count)

    def test_a_variable_that_a_branch_sets_for_itself_is_no_shadow(self):
        flag = {"conditionType": "Variable", "variable": "flag"}
        sets = {"behaviorClass": "Script", "code": "flag := 1"}
        self.assertEqual(self.warnings(dispatcher(
            wait("H", flag), dispatcher(sets, wait("L", flag), kind="Queue"))), "")
        self.assertIn("'L' can never",
                      self.warnings(dispatcher(wait("H", flag), wait("L", flag), sets)))

    def test_a_queue_has_no_shadows(self):
        self.assertEqual(self.warnings(dispatcher(wait("A"), wait("B"), kind="Queue")), "")
