"""doc/reference/settings.md, from the library's tables of settings."""

import json

from settings import Key, Row, Settings, default_of, is_flag, is_number, tidy, unit_of

OPENING = """# Settings

<!-- scripts/schemas/write.py writes this page from the library's tables. Do not edit it. -->

A setting is a member of one of the C structs below, and many can also be given in a file. This
robot file gives three members of `fsmbot_robot`, and one range sensor:

```yaml
class: Robot
radius: 0.1
track: 0.15
maxSpeed: 0.3
sensors:
  - {reach: 3, halfAngleDeg: 10}
```

The [first part](#keys-in-files) lists the keys of each kind of file, and the
[second part](#members-in-c) lists the members. A key and its member may differ in unit, range and
default, so each is given in both parts. The unit pps is the pulses a second of a Wheelly's wheel.

## Keys in files

Where a row has several names, they are the names that Wheelly's releases have for one key. The
last column is the member that the key sets. A scenario's
[other keys](../testing/scenarios.md) describe the test, and are not settings.
"""

MEMBERS = """## Members in C

A member that is left at 0 gets its default. To ask for nothing where a `double` has another
default, give `FSMBOT_ZERO`. A constructor refuses a member that is out of range with
`FSMBOT_E_ARGUMENT`. A limit of a billion or more, which only keeps the arithmetic safe, is not
shown.
"""

# The heading, the groups of keys under it, and what has those keys.
SECTIONS = [
    ("Controller", ["controller"], "These keys are in a file of the class `RobotController`."),
    ("Modeller", ["modeller"], "These keys are in a file of the class `WorldModeller`."),
    ("Every robot", ["robot"], "A robot file of any class may have these keys."),
    ("Any robot's body", ["body"], "These keys are in a file of the class `Robot`."),
    (
        "A Wheelly's body",
        ["wheelly", "wheelly rear"],
        "These keys are in a file of the class `SimRobot`, `RealRobot` or `MqttRobot`.",
    ),
    ("Simulation", ["simulation"], "These keys are in a file of the class `Robot` or `SimRobot`."),
    ("Either link", ["link"], "These keys are in a file of the class `RealRobot` or `MqttRobot`."),
    ("A link on TCP", ["tcp"], "These keys are in a file of the class `RealRobot`."),
    ("A link on MQTT", ["mqtt"], "These keys are in a file of the class `MqttRobot`."),
    ("Scenario", ["scenario"], "These keys are at the top of a scenario file."),
    ("An item of people", ["people"], "Each item of `people` has these keys, and `count`."),
    *(
        (f"Scenario: {name}", [name], f"These keys are under a scenario's `{name}`.")
        for name in ("world", "start", "noise", "home")
    ),
    *(
        (f"Scenario: {name}", [name], f"These keys are under `{name}` in a scenario's `home`.")
        for name in ("battery", "charger", "heat")
    ),
]

FORMS = {"pair": "two numbers", "seed": "any whole number", "duration": "a time, such as 5min"}


def table(head: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |\n" for cells in [head, *rows]]
    return lines[0] + "|---" * len(head) + "|\n" + "".join(lines[1:])


def spell(value: float) -> str:
    return f"{value:.6f}".rstrip("0") if isinstance(value, float) else str(value)


def span(low: float, high: float) -> str:
    least = "above 0" if 0 < low < 1e-300 else spell(tidy(low))
    if high < 1e9:
        return f"{least} to {spell(tidy(high))}".replace("above 0 to", "above 0, up to")
    return "any" if low <= -1e9 else least if least == "above 0" else f"{least} or more"


def link_to(struct: str) -> str:
    return f"[`{struct}`](#{struct})"


def key_cells(struct: str, row: Row, key: Key) -> list[str]:
    values = FORMS.get(key["form"], "text" if row["type"] == "text" else "")
    if is_flag(row, key):
        values = "true or false"
    elif is_number(row, key):
        values = span(key["min"], key["max"])
    default = default_of(row, key)
    shown = "" if default is None else json.dumps(default).strip('"')
    return [
        ", ".join(f"`{name}`" for name in key["names"]),
        key["about"],
        unit_of(row, key),
        values,
        "required" if key["is_required"] else key["default_text"] or shown,
        f"[`{row['member']}`](#{struct})" if is_public(struct) else "",
    ]


def key_sections(settings: Settings, title: str, groups: list[str], about: str) -> dict[str, str]:
    """By group: the section of these groups, and then one for the items of each of their lists."""
    keys = settings.in_groups(*groups)
    head = ["Key", "Meaning", "Unit", "Values", "Default", "Sets"]
    body = table(head, [key_cells(*each) for each in keys])
    sections = dict.fromkeys(groups, f"### {title}\n\n{about}\n\n{body}")
    for _, row, key in keys:
        name = key["names"][0]
        if row["type"] == "list" and key["form"] != "by hand":
            about_items = f"Each item of the list `{name}` has these keys."
            sections |= key_sections(settings, f"An item of {name}", [name], about_items)
    return sections


def member_cells(row: Row) -> list[str]:
    inner, default = link_to(row["inner"]) if row["inner"] else "", ""
    values = {"flag": "true or false", "text": "text", "struct": inner}.get(row["type"], "")
    if row["type"] == "list":
        values = f"a list of {inner}" if inner else "a list"
        values += f", at most {tidy(row['max'])}" if row["max"] < 1e9 else ""
    elif row["type"] in ("real", "whole"):
        values = span(row["min"], row["max"])
        is_required = not row["min"] <= row["default"] <= row["max"]
        default = "required" if is_required else spell(tidy(row["default"]))
    names = ", ".join(f"`{name}`" for name in (row["member"], row["count_member"]) if name)
    return [names, row["about"], row["unit"] or "", values, row["default_text"] or default]


def is_public(struct: str) -> bool:
    return struct.startswith("fsmbot_")


def settings_page(settings: Settings) -> str:
    sections: dict[str, str] = {}
    for section in SECTIONS:
        sections |= key_sections(settings, *section)
    rows = [row for rows in settings.tables.values() for row in rows]
    unknown = {key["group"] for row in rows for key in row["keys"]} - set(sections)
    assert not unknown, f"no file has these groups of keys: {unknown}"
    head = ["Member", "Meaning", "Unit", "Values", "Default"]
    structs = [
        f"### {struct}\n\n" + table(head, [member_cells(row) for row in rows])
        for struct, rows in settings.tables.items()
        if is_public(struct)
    ]
    return "\n".join([OPENING, *dict.fromkeys(sections.values()), MEMBERS, *structs])
