"""The schemas against the loaders themselves.

Each mapping of the samples below is given other keys and other values, and `fsmbot check` and the
schema both judge the results. Checking a real robot's file connects to nothing.
"""

import collections
import copy
import functools
import json
import re
import unittest

from schemas import SCHEMAS, definition, faults, parse, validator
from support import EXAMPLES, INSTRUMENTATION, ROOT, TestCase, fsmbot

AGENT = "flow: {entry: a, states: {a: {class: Halt, transitions: {.*: {to: a}}}}}"
SCENARIO = "agent: agent.yml, duration: 1s"

SIMULATED = [
    "{class: Robot, radius: 0.1, track: 0.1, maxSpeed: 0.3, sensors: [reach: 3],"
    " scanners: [{fovDeg: 360, beams: 90, rateHz: 10, reach: 3}]}",
    "class: SimRobot",
]

SAMPLES = [
    ("executor", "agent: agent.yml"),
    ("controller", "class: RobotController"),
    ("modeller", "{class: WorldModeller, radarWidth: 4, radarHeight: 4}"),
    *(("robot", robot) for robot in SIMULATED),
    ("robot", "{class: RealRobot, robotHost: localhost}"),
    ("robot", "{class: MqttRobot, robotId: a/v0}"),
    ("robot", "{class: MqttRobot, robotId: a/v1}"),
    (
        "world",
        """{class: MapBuilder, size: 4, gridSize: 1,
            shapes: [components: [rect: {corner: [0, 0], size: [1, 1]}]]}""",
    ),
    ("places", "{class: Places, version: 1, rooms: {a: {corners: [[0, 0], [1, 1]]}}}"),
    ("state-machine", AGENT),
    (
        "scenario",
        f"""{{{SCENARIO}, world: {{posts: [at: [3, 3]]}}, start: {{}}, noise: {{}},
             expect: [reach: {{near: [0, 0], within: 1, x: {{min: 0}}}}]}}""",
    ),
    ("scenario", f"{{{SCENARIO}, expect: [never: a, {{each: {{contacts: 0}}, per: 1s}}]}}"),
    (
        "scenario",
        """{agent: errand.yml, duration: 1s,
            expect: [end: {contacts: 0}], world: {room: [-1, -1, 1, 1]}, people: [radius: 0.1],
            doors: [{from: [0.9, 0], to: [1, 0], closedFor: 1s}], errands: {count: 1},
            floor: {}}""",
    ),
    ("scenario", f"{{{SCENARIO}, expect: [reach: a], cases: [name: a]}}"),
    (
        "scenario",
        f"""{{{SCENARIO}, expect: [reach: a],
             events: [{{at: 0s, signals: {{light: 1}}, carry: {{to: [0, 0]}}}}],
             home: {{battery: {{}}, heat: {{}}, charger: {{at: [1, 1]}},
                    zones: [{{area: [0, 0, 1, 1], signals: {{light: 1}}}}]}}}}""",
    ),
]

# At the top of a file these would make it another kind of file.
TELLING_KEYS = {"flow", "class", "image", "shapes", "conditionID", "behavior", "behaviors"}
TELLING_KEYS |= {"behaviorID", "behaviorClass", "resolution"}

FAULT = re.compile(r"^(\S+?):[\d:]* (?:error|warning): (.*)", re.MULTILINE)

ODD_VALUES = [None, "word", "1", "{x}", 1, 0.5, True, [], {}, [1, 2], [[1, 2]]]

# Between them these have a port of each type.
CLASSES = {"GoToDock": {}, "MovePath": {}, "TurnTo": {"yawDeg": 0}, "ComputePathToPose": {}}

# To scatter the most that these allow takes seconds.
SLOW_AT_THE_LIMIT = {("scenario", "numObstacles"), ("scenario", "numLabels")}


def mappings_in(value, path=()):
    if isinstance(value, dict):
        yield path
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from mappings_in(value[key], (*path, key))


def with_keys(document, path, keys):
    changed = copy.deepcopy(document)
    functools.reduce(lambda part, key: part[key], path, changed).update(keys)
    return changed


def keys_of(mapping):
    return mapping["properties"] | ({"$id": {}} if "patternProperties" in mapping else {})


def closed_mappings(schema):
    if isinstance(schema, dict) and schema.get("additionalProperties") is False:
        yield frozenset(keys_of(schema))
    if isinstance(schema, (dict, list)):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from closed_mappings(part)


@functools.cache
def sections():
    """Each mapping of a sample whose keys its schema lists, with those keys' schemas."""
    found = []
    for name, text in SAMPLES:
        document = parse(text)
        for path in mappings_in(document):
            for error in validator(name).iter_errors(with_keys(document, path, {"?": 1})):
                if error.validator == "additionalProperties":
                    found.append((name, document, path, keys_of(error.schema)))
    return found


def distinct_sections():
    return {tuple(section[3]): section for section in reversed(sections())}.values()


def sections_of_classes():
    for name, given in CLASSES.items():
        state = {"class": name, **given, "transitions": {".*": {"to": "a"}}}
        machine = {"flow": {"entry": "a", "states": {"a": state}}}
        keys = definition(f"state-machine#{name}")["properties"]
        yield "state-machine", machine, ("flow", "states", "a"), keys
        keys = definition(f"priority-list#{name}")["properties"]
        yield "priority-list", {"behaviorClass": name, **given}, (), keys
    keys = definition("priority-list#node")["properties"]
    yield "priority-list", {"behaviorClass": "Roam"}, (), keys


def possible_keys():
    """The keys of all the schemas, and every string that could be a key in the readers that do not
    work from the tables of settings."""
    folders = ["lib/load/behaviour", "lib/load/maps", "lib/scenario"]
    source = "".join(path.read_text() for each in folders for path in (ROOT / each).glob("*.c"))
    known = {key for *_, keys in sections() for key in keys}
    return known | set(re.findall(r'"([a-z$]\w*)"', source))


@unittest.skipIf(INSTRUMENTATION, "it loads thousands of files, as the release build has done")
class AgainstLoaders(TestCase):
    maxDiff = None

    def check(self, files):
        """For each (format, document), the warnings and errors of its loader."""
        self.write("agent.yml", AGENT)
        self.write("errand.yml", "{behaviorClass: NavigateToPose, goal: '{goal}'}")
        names = [f"{index}.{name}.yml" for index, (name, _) in enumerate(files)]
        for file, (_, document) in zip(names, files):
            (self.folder / file).write_text(json.dumps(document))
        result = fsmbot("check", *names, cwd=self.folder)
        self.assertIn(result.returncode, (0, 1), result.stderr[-500:])
        said = collections.defaultdict(str)
        for file, text in FAULT.findall(result.stderr):
            said[file] += text + "\n"
        verdicts = re.findall(r"^(\S+): (.*)", result.stdout, re.MULTILINE)
        self.assertEqual([file for file, _ in verdicts], names)
        return ["" if verdict == "ok" else said[file] or verdict for file, verdict in verdicts]

    def test_the_samples_are_sound_and_reach_every_mapping(self):
        files = [(name, parse(text)) for name, text in SAMPLES]
        self.assertEqual(self.check(files), [""] * len(files))
        self.assertEqual([faults(*file) for file in files], [[]] * len(files))
        reached = {frozenset(keys) for *_, keys in sections()}
        for name in {name for name, _ in SAMPLES} - {"state-machine"}:
            self.assertEqual(set(closed_mappings(SCHEMAS[name])) - reached, set(), name)

    def test_no_loader_knows_a_key_that_its_schema_lacks(self):
        words = possible_keys()
        others = [
            words - set(keys) - (TELLING_KEYS if len(path) == 0 or path[0] == "cases" else set())
            for _, _, path, keys in sections()
        ]
        files = [
            (name, with_keys(document, path, dict.fromkeys(sorted(keys), 1)))
            for (name, document, path, _), keys in zip(sections(), others)
        ]
        for (name, _, path, _), keys, said in zip(sections(), others, self.check(files)):
            unknown = set(re.findall(r"has no key '(.*?)'", said))
            self.assertEqual(keys - unknown, set(), f"{name} {path}")

    def test_no_schema_has_a_key_that_its_loader_lacks(self):
        trials = [(*section, key) for section in sections() for key in section[3]]
        files = [(name, with_keys(doc, path, {key: 1})) for name, doc, path, _, key in trials]
        is_known = collections.defaultdict(bool)
        for (name, _, _, keys, key), said in zip(trials, self.check(files)):
            is_known[name, tuple(keys), key] |= f"has no key '{key}'" not in said
        self.assertEqual([(name, key) for (name, _, key), yes in is_known.items() if not yes], [])

    def test_the_ranges_are_the_loaders(self):
        trials = [
            (name, with_keys(document, path, {key: value}), key, value, step != 0)
            for name, document, path, keys in distinct_sections()
            for key, schema in keys.items()
            if "minimum" in schema and "maximum" in schema and key != "version"
            for bound, outwards in ((schema["minimum"], -1), (schema["maximum"], 1))
            for step in (0, 1 if "integer" in schema["type"] else (abs(bound) or 1) / 1000)
            for value in [bound + outwards * step]
            if step or (name, key) not in SLOW_AT_THE_LIMIT
        ]
        self.assertGreater(len(trials), 500)
        wrong = [
            (name, key, value, said)
            for (name, _, key, value, is_outside), said in zip(
                trials, self.check([trial[:2] for trial in trials])
            )
            if is_outside != bool(re.search(f"'{key}' is .* must be", said))
        ]
        self.assertEqual(wrong, [])

    def test_whatever_loads_without_a_word_is_valid(self):
        trials = [
            (name, with_keys(document, path, {key: value}), (*path, key), value)
            for name, document, path, keys in [*distinct_sections(), *sections_of_classes()]
            for key in keys
            for value in ODD_VALUES
        ]
        verdicts = self.check([trial[:2] for trial in trials])
        loaded = [trial for trial, said in zip(trials, verdicts) if not said]
        self.assertGreater(len(loaded), 500)
        refused = [(name, *what) for name, document, *what in loaded if faults(name, document)]
        self.assertEqual(refused, [])

    def test_spelling_out_the_defaults_changes_no_run(self):
        def trace_hash(robot, is_spelt_out):
            parts = {"controller": "controller", "modeller": "modeller"}
            for key, name in (parts | {"robot": f"robot#{robot['class']}"}).items():
                keys = definition(name)["properties"] if is_spelt_out else {}
                defaults = {key: keys[key]["default"] for key in keys if "default" in keys[key]}
                self.write(key, json.dumps(defaults | (robot if key == "robot" else {})))
            self.write("executor.yml", json.dumps({key: key for key in [*parts, "robot"]}))
            agent = EXAMPLES / "agents" / "explorer.yml"
            return self.run_json("-c", "executor.yml", "--agent", agent, "-t", 600)["trace_hash"]

        for robot in map(parse, SIMULATED):
            self.assertEqual(trace_hash(robot, True), trace_hash(robot, False), robot)

    def test_the_keys_of_scripts_and_stored_files_are_those_in_the_source(self):
        of_script = r'(?:json_object_get\(s->root|read_\w+\(s), "(\w+)"'
        of_section = r'fsb_(?:take\w*|accept|require)\(&section, [^"]*"(\w+)"'
        for name, files, key in (
            ("dry-run", "tools/dry_run/script_file.c", of_script),
            ("route", "lib/load/maps/route_file.c", of_section),
            ("learning", "lib/load/behaviour/learning_file.c", of_section),
        ):
            source = "".join(path.read_text() for path in ROOT.glob(files))
            heading = {"$schema", "class"} if "fsb_section_open_root" in source else set()
            self.assertEqual({*re.findall(key, source), *heading}, set(SCHEMAS[name]["properties"]))

    def test_the_keys_that_any_entry_of_a_priority_list_may_have(self):
        source = (ROOT / "lib/load/behaviour/list_file.c").read_text()
        listed = "".join(re.findall(r"_KEYS\b[^;]*?\n\n|keys\[\] = \{[^}]*\}", source))
        keys = set(SCHEMAS["priority-list"]["definitions"]["node"]["properties"])
        of_engines = {"file", "states", "tree"}
        self.assertEqual(
            set(re.findall(r'"([\w$]+)"', listed)) - of_engines,
            {key for key in keys if key[0] != "_"},
        )
