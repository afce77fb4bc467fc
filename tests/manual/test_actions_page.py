"""The descriptions of the built-in actions, and the reference page that is written from them."""

import copy
import re
import sys

from markdown import prose
from support import BUILD, ROOT, TestCase, fsmbot

sys.path += [str(ROOT / "scripts" / "schemas")]
from actions import PLAIN_NUMBERS, UNITS, all_actions, read_tables  # noqa: E402
from actions_page import MAX_SPEED, actions_page, entries_of  # noqa: E402

PAGE = ROOT / "doc" / "reference" / "actions.md"
SENTENCES = re.compile(r"[A-Z`].* .*[.]")


def tree(node):
    return f'<root BTCPP_format="4"><BehaviorTree ID="T">{node}</BehaviorTree></root>'


def omissions(action):
    """What its declaration fails to say."""
    for paragraph in action["description"].split("\n"):
        if not SENTENCES.fullmatch(paragraph):
            yield "description"
    for port in action["ports"]:
        if not SENTENCES.fullmatch(port["description"]):
            yield f"description of {port['name']}"
        needs_unit = port["type"] in ("number", "point", "path")
        if (needs_unit or port["unit"]) and port["unit"] not in UNITS | PLAIN_NUMBERS:
            yield f"unit of {port['name']}"
    # A node describes only the statuses that it gives, and says so if it gives none.
    signals = [x for x in action["signals"] if x["description"] or not action["has_statuses"]]
    if action["has_statuses"] and not signals and "never ends" not in action["description"]:
        yield "statuses"
    for signal in signals:
        if not SENTENCES.fullmatch(signal["description"]):
            yield f"description of {signal['name']}"


class ActionsPage(TestCase):
    maxDiff = None

    def setUp(self):
        super().setUp()
        self.tables = read_tables(BUILD)
        self.actions = {action["name"]: action for action in all_actions(self.tables)}

    def test_everything_is_described_and_every_number_has_a_unit(self):
        self.assertGreater(len(self.actions), 100)
        found = [f"{name}: {x}" for name, each in self.actions.items() for x in omissions(each)]
        self.assertEqual(found, [])

    def test_each_kind_of_omission_is_noticed(self):
        turn, sleep = copy.deepcopy([self.actions["TurnTo"], self.actions["Sleep"]])
        for part in turn, turn["ports"][1], turn["signals"][0], sleep["signals"][0]:
            part["description"] = ""
        turn["ports"][0]["unit"], turn["ports"][2]["unit"] = "", "degs"
        self.assertEqual(
            [*omissions(turn), *omissions(sleep)],
            ["description", "unit of yawDeg", "description of relative", "unit of toleranceDeg",
             "description of completed", "statuses"])

    def test_the_page_is_what_the_generator_writes(self):
        is_fresh = PAGE.read_text() == actions_page(self.tables)
        self.assertTrue(is_fresh, "run: python3 scripts/schemas/write.py")

    def test_each_action_has_one_heading(self):
        headings = re.findall(r"^### (.*)", prose(PAGE), re.MULTILINE)
        self.assertCountEqual(headings, [*self.actions, "PriorityList"])

    def test_only_wheellys_states_use_its_units(self):
        for name, action in self.actions.items():
            units = {port["unit"] for port in action["ports"]}
            is_wheellys = "actions/wheelly/" in action["source"]
            self.assertFalse(units & ({"m/s"} if is_wheellys else {"pps", "compass deg"}), name)
        for path in (ROOT / "lib" / "actions").rglob("*.[ch]"):
            if path.parent.name != "wheelly":
                self.assertNotRegex(path.read_text(), r"wheelly\.h|FSB_PULSE|_compass", path)

    def test_nav2s_error_codes_are_those_of_the_source(self):
        source = "".join(path.read_text() for path in (ROOT / "lib/actions/nav2").glob("*.c"))
        self.assertCountEqual(re.findall(r"^\| (\d{3}) \|", prose(PAGE), re.MULTILINE),
                              re.findall(r"[A-Z] = (\d{3})\b", source))

    def messages(self, texts):
        """What `fsmbot check` says of each file, by the file's name."""
        for name, text in texts.items():
            self.write(name, text)
        lines = fsmbot("check", *texts, cwd=self.folder).stderr.splitlines()
        return {name: [line for line in lines if line.startswith(f"{name}:")] for name in texts}

    def test_an_action_is_known_wherever_the_page_says_and_is_a_state_only_then(self):
        texts, is_known = {}, {}
        for action, places in entries_of(self.tables):
            name = action["name"]
            machine = f"flow: {{entry: a, states: {{a: {{class: {name}}}}}}}"
            for place, file, text in [
                    ("state", f"{name}-state.yml", machine),
                    ("tree", f"{name}.xml", tree(f"<{name}/>")),
                    ("list", f"{name}-list.yml", f"{{behaviorClass: {name}}}")]:
                if place in places or place == "state" or places == ["state"]:
                    texts[file], is_known[file] = text, place in places
        refusal = re.compile(r"\[unknown-(class|node)\]|cannot be a state")
        found = {file: not any(map(refusal.search, lines))
                 for file, lines in self.messages(texts).items()}
        self.assertEqual({file for file in texts if found[file] != is_known[file]}, set())

    def test_every_speed_in_metres_has_the_limit_that_the_page_shows(self):
        texts = {}
        for name, action in self.actions.items():
            child = "<AlwaysSuccess/>" * action["children"][0]
            others = "".join(f' {x["name"]}="{{a}}"' for x in action["ports"] if x["is_required"])
            for port in action["ports"]:
                for speed in (MAX_SPEED, MAX_SPEED + 1) if port["unit"] == "m/s" else ():
                    node = f'<{name} {port["name"]}="{speed}"{others}>{child}</{name}>'
                    texts[f"{name}-{port['name']}-{speed}.xml"] = tree(node)
        self.assertGreater(len(texts), 20)
        for file, lines in self.messages(texts).items():
            is_refused = any("[out-of-range]" in line for line in lines)
            self.assertEqual(is_refused, file.endswith(f"-{MAX_SPEED + 1}.xml"), (file, lines))
