"""doc/reference/actions.md, from the descriptions in the library's actions."""

import re
import textwrap
from typing import NamedTuple

from actions import PLAIN_NUMBERS, UNITS, Action, Port, Tables, all_actions
from machines import ENGINE_KEYS
from settings_page import table

OPENING = """# Actions and nodes

<!-- scripts/schemas/write.py writes this page from the library's sources. Do not edit it. -->

This page lists every built-in action and node, with its ports and its results. A port is an input
or an output of an action. This state machine sets two ports of the action [TurnTo](#turnto), and
has a transition for its one signal:

```yaml
flow:
  entry: turn
  states:
    turn: {class: TurnTo, yawDeg: 90, relative: true, transitions: {completed: {to: done}}}
    done: {class: Success}
```

In a tree the same action is `<TurnTo yawDeg="90" relative="true"/>`, and in a priority list it is
`{behaviorClass: TurnTo, yawDeg: 90, relative: true}`.

## Index
"""

CONVENTIONS = """## How to read an entry

In a [state machine](../behaviours/state-machines.md), the name is a state's `class`, and each port
is also the variable `<state>.<port>`. Every state has the input and the signal `timeout`, and the
variable `entryTime`, which the entries leave out.

In a [tree](../behaviours/trees.md), the name is that of an XML element. In a
[priority list](../behaviours/priority-lists.md), it is a `behaviorClass` or, for a condition, a
`conditionType`. In both, a port is either a value or `{name}`, which stands for the blackboard
entry of that name. To read an output, give it such an entry. In YAML a point is `[x, y]` and a path
is a list of points. In XML they are `x;y` and `x,y;x,y`. A pose is a point that may have a heading
in radians, as `[x, y, yaw]` or `x;y;yaw`, or it is the name of a place. A list of poses is a path
whose points may have headings, as in `0,0;2,1,1.57`.

An action ends by giving a signal. In a tree or a list, each signal counts as a success or as a
failure. A node that is made for trees gives a status instead, and its entry lists the statuses that
it can end with. Any node is also skipped when a script such as `_skipIf` says so. The robot's
signals are something else: they are named readings, such as `battery` or `cliff`.

A run refuses a behaviour if the robot lacks a part that one of its actions needs. The entries name
the [driver's](../robot/drivers.md) callback for each part.

A range leaves out a limit of a million or more, which only keeps the arithmetic safe. A yaw is
counter-clockwise from +x. Note that `speed` is in pps in Wheelly's states, and in m/s elsewhere.
"""


class Group(NamedTuple):
    title: str
    sources: list[str]  # Folders and files of lib/. An action is in the first group that has it.
    introduction: str


GROUPS = [
    Group(
        "Wheelly's states",
        [
            f"actions/wheelly/{name}"
            for name in ("halt", "mapping", "clear_map", "avoiding", "move_", "label_stuck", "")
        ],
        """These actions come from Wheelly, and work on other robots too. They keep Wheelly's units,
so that [its files](../start/from-wheelly.md) run unchanged. A speed is in pps, and the robot's top
speed caps it. A heading is in degrees clockwise from +y, and an angle of the head is in degrees
clockwise from straight ahead. A state's class may also end in `State`, as in `MoveToState`.

`frontBlocked`, `rearBlocked` and `blocked` are the contact signals. An end of the robot is blocked
by a pressed bumper or by a cliff. On a Wheelly, or a robot without bumpers, a very near echo blocks
it too, and on the latter so do stalled wheels. A state gives some signals only if a transition
takes them. In a tree or a list, every signal counts as taken.

The Search and Find actions [plan a path](../robot/mapping-and-planning.md), on which unknown cells
count as free. With `drive: true` they also drive it, and plan again if the way becomes blocked.
Without that key a Find action does not drive. A Search state then drives if no program reads its
`path` and some transition takes only contact signals, and the loader gives a note. A state that
does not drive gives a contact signal only if a transition takes it.
""",
    ),
    Group(
        "Navigating, exploring and covering",
        ["actions/navigation/", "actions/coverage/"],
        """Each of these is a whole job. It plans on the robot's map, drives, plans again and
recovers by itself, and so needs no other node around it.
""",
    ),
    Group(
        "Turning, roaming and measuring",
        [f"actions/motion/{name}" for name in ("turns", "roam", "retreat", "")],
        """These actions work from the robot's own readings and odometry, and do not consult the
map. The [guide to skills](../robot/skills.md) shows them at work.

An action that has the port `sweepDeg` begins with a sweep. The robot turns on the spot, and takes a
reading every 1.5° from the range sensor that looks most nearly ahead. A sensor on the head is
preferred, and the head stays centred. A sweep of 150° has 100 readings, so it takes 20 s at five
readings a second. A jump of 0.3 m between two readings counts as the edge of something. The outputs
have no value until the action has found something.

If a reflex interrupts a sweep, the robot afterwards turns back and goes on. If it has moved more
than 0.05 m, it begins the sweep again.
""",
    ),
    Group(
        "Correcting the pose",
        ["actions/landmarks/", "actions/docking/beacon_checkpoint"],
        """A run keeps track of its [uncertainty](../robot/localization.md), which is the error to
expect in the robot's position. A checkpoint is a known place at which the run corrects the pose,
and so lowers the uncertainty.

You may give DoorwayCheckpoint and LevelCheckpoint their checkpoints. Otherwise each node learns a
checkpoint where it first meets it, and keeps up to 16 for the run. It matches a sighting with the
nearest checkpoint that three standard deviations of drift could explain. A learned checkpoint is
only as well placed as the robot was when it first met it. Two that are alike, and nearer to each
other than the drift, can be confused.
""",
    ),
    Group(
        "Docking",
        ["actions/docking/"],
        """The run remembers one [dock](../robot/docking.md), which these actions share.
[Power management](../behaviours/power.md) calls them for you. The charger must be a spot that the
robot can enter from any side, and on which it can turn round.

They read the robot's signals `onCharger`, `beacon`, `beaconBearing`, `beaconDistance`, `cliff`,
`rearCliff` and `pickedUp`. A signal that the robot lacks counts as 0.

When the dock corrects the pose by more than 0.3 m or 6°, the map forgets what the robot has sensed,
because drift has smeared it. The labels and the cells of a given map stay.
""",
    ),
    Group(
        "Lines and mazes",
        ["actions/maze/"],
        """These actions drive by one reflectance sensor and the odometry.
[Line mazes](../robot/line-mazes.md) describes the floor and the two strategies. In a maze, the
robot starts with its axle over the centre of a cell, and faces along the grid.

Each action reads its ports once, as it starts. None watches the bumpers, so give the state a
`timeout` where the robot could be held up.

A PID controller steers, with the gains `kp`, `ki` and `kd`. Its output is a turn rate, for which
200 is a turn on the spot. Its error is 1 when the sensor is clear of the line's edge. With the
strategy `graph`, the error is 1 when the sensor is a line's width from the edge.
""",
    ),
    Group(
        "Machines and nesting",
        ["engine/"],
        """These [nest](../behaviours/nesting.md) one behaviour in another, end a machine, or leave
a state to the host.
""",
    ),
    Group(
        "Sequences and choices",
        [f"actions/standard/{name}" for name in ("sequences", "parallels", "branches")],
        """The nodes of this section and the next two are those of BehaviorTree.CPP 4, unless their
entry says otherwise. A node that yields gives the status running, and asks to be ticked again at
once. It then goes on in the next tick.
""",
    ),
    Group(
        "Decorators and loops",
        ["actions/standard/decorators", "actions/standard/loops"],
        """These nodes change their child's result, decide whether it runs, or run it again. A loop
over a list works on a copy, so its child may change the original.
""",
    ),
    Group(
        "Waits, scripts and entries",
        ["actions/standard/waits", "actions/standard/"],
        """The clock of a Timeout, a Delay or a Sleep starts at the node's first tick. It stands
still while a reflex has suspended the node.
""",
    ),
    Group(
        "Nav2's nodes",
        ["actions/nav2/"],
        """These are the nodes of Nav2 that libfsmbot has. They use its own map and planner, and
need no ROS. They accept the ports of Nav2's releases from Foxy on, and ignore those that name a
server, a plugin or a frame. Wait's clock, and a `time_allowance`, stand still while a reflex has
suspended the node. [Coming from Nav2](../start/from-nav2.md) shows how to run Nav2's own trees.

A leaf that fails writes one of these codes to `error_code_id`, and the reason to `error_msg`.

| Code | Node | Meaning |
|---|---|---|
| 102 | FollowPath | The robot has stayed [lost](../robot/localization.md#being-lost). |
| 103 | FollowPath | There is no path. |
| 105 | FollowPath | The robot has moved less than 0.1 m in 10 s. |
| 106 | FollowPath | The way is blocked. |
| 200 | ComputePathToPose | There is no goal, or the map has no place of that name. |
| 202 | ComputePathToPose | The robot has stayed lost. |
| 203 | ComputePathToPose | The start is off the map. |
| 204 | ComputePathToPose | The goal is off the map. |
| 205 | ComputePathToPose | The start is blocked. |
| 206 | ComputePathToPose | The goal is blocked. |
| 207 | ComputePathToPose | The planner gave up. |
| 208 | ComputePathToPose | There is no path. |
| 300 to 308 | ComputePathThroughPoses | The same as 200 to 208, for one of the legs. |
| 309 | ComputePathThroughPoses | There are no goals. |
| 400 | ComputeRoute | There is no goal, or no start. |
| 401 | ComputeRoute | The robot has stayed lost. |
| 402 | ComputeRoute | There is no graph. |
| 403 | ComputeRoute | The graph has no node with that id. |
| 405 | ComputeRoute | No open route leads to the goal. |
| 503 | SmoothPath | The path is blocked. |
| 505 | SmoothPath | There is no path. |
| 701 | Spin | The time is up. |
| 703 | Spin | The robot is blocked at both ends. |
| 711 | BackUp | The time is up. |
| 714 | BackUp | The way back is blocked. |
| 721 | DriveOnHeading | The time is up. |
| 723 | DriveOnHeading | The way is blocked. |
| 724 | DriveOnHeading | The distance and the speed have different signs. |
""",
    ),
    Group(
        "Priority lists",
        ["actions/priority/dispatchers", "actions/priority/leaves"],
        """In a [priority list](../behaviours/priority-lists.md), a dispatcher asks each child
whether it is willing to start. Cooldown, StartWhen and CancelWhen can say no. A dispatcher, or any
decorator, is willing only if a child is. Every other node is always willing, so a child with no
condition leaves no turn to the children after it. A child that is interrupted is halted, and begins
afresh the next time.

A dispatcher that has nothing to run ends, unless it is the top of the whole behaviour. There it
waits for a child to become willing. Cooldown, StartWhen and CancelWhen wait there too, if their
child may not start.
""",
    ),
    Group(
        "Conditions",
        ["actions/priority/", "actions/reflex/triggers"],
        """A condition holds if it succeeds at once. Any of these can guard a behaviour of a
priority list, or be the trigger of a [Reflex](#reflex). So can [ScriptCondition](#scriptcondition),
or a condition of the host's.

Some conditions depend on the past. They are Held, Becomes, SleepDebt, Stuck, SignalChanged,
ValueChanged, and a comparison with a `hysteresis`. These are brought up to date as each step
begins, whichever branch or state is running. The others are tested only when they are asked.
""",
    ),
    Group(
        "Reflexes and plans",
        [f"actions/reflex/{name}" for name in ("arbiter", "reflex", "")],
        """[Reflexes](../behaviours/reflexes.md) interrupt a behaviour, which then goes on from
where it was. Plans choose what to do next. These nodes keep comfort, mood, priorities and learned
values in entries, so a script or the host can read and change them.
""",
    ),
]

# In XML this is the name of the action BehaviorTree.
PRIORITY_LIST = "PriorityList"

NEEDS = {
    "range": "a range sensor (`read_range`)",
    "labels": "a camera that reads labels (`read_label`)",
    "line": "a line sensor (`read_line`)",
    "signals": "named signals (`read_signal`)",
    "cues": "a way to play cues (`cue`)",
    "power_off": "a power switch (`power_off`)",
}
TYPES = {"bool": "true or false", "poses": "list of poses"}
IGNORED = "It is accepted, and has no effect."

# The loaders refuse a faster speed in m/s, whatever the port's own range.
MAX_SPEED = 10


class Entry(NamedTuple):
    action: Action
    places: list[str]  # Of "state", "tree" and "list".


def priority_list_node(tree: Action) -> Action:
    node = tree.copy()
    node["name"] = PRIORITY_LIST
    node["description"] = "It runs a priority list from a file, as a leaf of a tree in XML."
    node["signals"] = [each.copy() for each in tree["signals"]]
    for signal in node["signals"]:
        signal["description"] = signal["description"].replace("tree", "list")
    return node


def entries_of(tables: Tables) -> list[Entry]:
    # In a list the name Wait means Idle, and only the reader of XML looks up a SubTree's ID.
    exceptions = {"Wait": ["state", "tree"], "BehaviorTree": ["state", "list"], "SubTree": ["tree"]}
    entries = []
    for action in all_actions(tables):
        places = ["state", "tree", "list"]
        if action in tables["machine_states"]:
            places = ["state"]
        elif action in tables["tree_nodes"] or action["children"][0] > 0:
            places = ["tree", "list"]
        entries.append(Entry(action, exceptions.get(action["name"], places)))
        if action["name"] == "BehaviorTree":
            entries.append(Entry(priority_list_node(action), ["tree"]))
    return entries


def grouped(entries: list[Entry]) -> list[tuple[Group, list[Entry]]]:
    """Within a group, the entries are in the order of its sources, and then of the catalogue."""
    left, groups = list(entries), []
    for group in GROUPS:
        members: list[Entry] = []
        for source in group.sources:
            members += [each for each in left if f"lib/{source}" in each.action["source"]]
            left = [each for each in left if each not in members]
        groups.append((group, members))
    assert not left, f"no group has {left[0].action['source']}"
    return groups


def joined(words: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def wrapped(text: str) -> str:
    """A link or a piece of code is not broken."""
    glued = re.sub(r"`.*?`|\[.*?\]", lambda found: found[0].replace(" ", "\0"), text)
    lines = textwrap.wrap(glued, 100, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines).replace("\0", " ") + "\n"


def link(title: str) -> str:
    anchor = "".join(each for each in title.lower() if each.isalnum() or each == " ")
    return f"[{title}](#{anchor.replace(' ', '-')})"


def use_of(entry: Entry) -> str:
    in_list = "as a condition of" if entry.action["is_condition"] else "in"
    words = {"state": "as a state", "tree": "in a tree", "list": f"{in_list} a priority list"}
    return f"Use it {joined([words[place] for place in entry.places], 'or')}."


def children_of(action: Action) -> str:
    fewest, most = action["children"]
    if most == 0:
        return ""
    count = f"{fewest} or more" if most is None else f"{fewest} to {most}"
    key = action["condition_key"]
    note = f" In a list, the condition has the key `{key}`." if key != "condition" else ""
    return f"It has {fewest if fewest == most else count} child{'ren' * (most != 1)}.{note}"


def needs_of(action: Action) -> str:
    parts = [NEEDS[each] for each in action["needs"] if each in NEEDS]
    if not action["needs"]:
        return "It needs no robot."
    waits = " It [waits while the robot is lost](../robot/localization.md#being-lost)."
    robot = f"a robot with {joined(parts)}" if parts else "a robot, but no particular part"
    return f"It needs {robot}." + (waits if "place" in action["needs"] else "")


def type_of(port: Port) -> str:
    is_whole = port["is_integer"] or port["is_truncated"]
    name = "whole number" if is_whole else TYPES.get(port["type"], port["type"])
    return name + (", also written" if port["is_input"] and port["is_output"] else "")


def range_of(port: Port) -> str:
    if port["type"] != "number":
        return ""
    low, high = port["range"] or (-1e6, 1e6)
    high = min(high, MAX_SPEED) if port["unit"] == "m/s" else high
    if low <= -1e6:
        return "any" if high >= 1e6 else f"up to {high:g}"
    if 0 < low < 1e-6:
        return "above 0" if high >= 1e6 else f"above 0, up to {high:g}"
    return f"{low:g} or more" if high >= 1e6 else f"{low:g} to {high:g}"


def default_of(port: Port) -> str:
    default = port["default"]
    return "required" if port["is_required"] else "" if default is None else f"`{default}`"


def port_tables(action: Action) -> list[str]:
    ignored = [f"`{port['name']}`" for port in action["ports"] if port["description"] == IGNORED]
    ports = [port for port in action["ports"] if port["description"] != IGNORED]
    keys = ENGINE_KEYS.get(action["name"], {})
    if action["name"] == PRIORITY_LIST:
        keys = {"file": {"description": "It names the list's file, from the folder of this file."}}
    inputs = [
        [f"`{name}`", "text" if name != "states" else "mapping", "", "", "", key["description"]]
        for name, key in keys.items()
    ]
    if keys and "states" not in keys:
        inputs[0][3] = "required"
    outputs = []
    for port in ports:
        start = [f"`{port['name']}`", type_of(port), port["unit"]]
        if port["is_input"]:
            inputs.append([*start, default_of(port), range_of(port), port["description"]])
        else:
            note = f" The default is {default_of(port)}." if port["default"] else ""
            outputs.append([*start, port["description"] + note])
    parts = [
        inputs and table(["Input", "Type", "Unit", "Default", "Range", "Meaning"], inputs),
        outputs and table(["Output", "Type", "Unit", "Meaning"], outputs),
        ignored and wrapped(f"It accepts and ignores {joined(ignored)}."),
    ]
    return [part for part in parts if isinstance(part, str)]


def result_tables(entry: Entry) -> list[str]:
    signals = [each for each in entry.action["signals"] if each["description"]]
    if not signals:
        return []
    if entry.action["has_statuses"]:
        head = "Signal or status" if "state" in entry.places else "Status"
        return [table([head, "Meaning"], [[f"`{x['name']}`", x["description"]] for x in signals])]
    rows = [
        [f"`{each['name']}`", "failure" if each["is_failure"] else "success", each["description"]]
        for each in signals
    ]
    return [table(["Signal", "In a tree", "Meaning"], rows)]


def section_of(entry: Entry) -> str:
    action = entry.action
    facts = filter(None, [use_of(entry), needs_of(action), children_of(action)])
    parts = [
        f"### {action['name']}\n",
        *map(wrapped, action["description"].split("\n")),
        "".join(f"- {fact}\n" for fact in facts),
        *port_tables(action),
        *result_tables(entry),
    ]
    return "\n".join(parts)


def actions_page(tables: Tables) -> str:
    groups = grouped(entries_of(tables))
    index = [
        [link(group.title), ", ".join(link(each.action["name"]) for each in entries)]
        for group, entries in groups
    ]
    units = [[unit, meaning] for unit, meaning in (UNITS | PLAIN_NUMBERS).items()]
    parts = [OPENING, table(["Section", "Actions and nodes"], index), CONVENTIONS]
    parts.append(table(["Unit", "Meaning"], units))
    for group, entries in groups:
        paragraphs = group.introduction.split("\n\n")
        parts.append(f"## {group.title}\n")
        parts += [each if each.startswith("|") else wrapped(each) for each in paragraphs]
        parts += map(section_of, entries)
    return "\n".join(parts)
