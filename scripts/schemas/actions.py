"""The library's tables of actions, as list_actions.c prints them, and a port as a schema."""

import json
import re
import subprocess
from pathlib import Path
from typing import TypedDict

from vocabulary import (
    DECIMAL,
    SCALAR,
    Schema,
    by_type,
    flag,
    given,
    listing,
    number,
    point,
    spelt,
    text,
    whole,
)

WORDS = {"type": [*SCALAR, "array"]}
TRUTHS = {"true": True, "false": False}

# Every unit that a port may have, and what it means.
UNITS = {
    "m": "metres",
    "m²": "square metres",
    "m/s": "metres a second",
    "m/s²": "metres a second squared",
    "pps": "a Wheelly's wheel pulses a second, which are 5.26 mm/s each on any robot",
    "deg": "degrees",
    "compass deg": "degrees clockwise from +y",
    "rad": "radians",
    "ms": "milliseconds",
    "s": "seconds",
    "Hz": "times a second",
    "cells": "cells of a line maze",
}
# What a port states in place of a unit, if its number has none.
PLAIN_NUMBERS = {
    "count": "a number of things or of times",
    "index": "a place in a list, counted from 0",
    "share": "a part of a whole, from 0 to 1",
    "factor": "a number that multiplies another",
    "score": "a number that only ranks or rates things, such as a priority",
    "level": "a value in the unit of the signal or the variable that is watched",
    "seed": "the start of a sequence of random numbers",
    "code": "a number that stands for a result",
    "any": "whatever the file puts there",
}


class Port(TypedDict):
    name: str
    description: str
    unit: str  # Empty if it has none.
    type: str
    is_input: bool
    is_output: bool
    is_required: bool
    is_integer: bool
    is_truncated: bool
    is_free_text: bool
    default: str | None
    range: list[float] | None


class Signal(TypedDict):
    name: str
    description: str  # Empty for a status that the node never gives.
    is_failure: bool


class Action(TypedDict):
    name: str
    description: str  # A line for each paragraph.
    source: str
    kind: str
    symbol: str
    ports: list[Port]
    signals: list[Signal]
    has_statuses: bool  # Its signals are those of any node of a tree.
    children: tuple[int, int | None]  # The fewest and the most.
    needs: list[str]
    has_any_ports: bool
    is_condition: bool
    condition_key: str


class Tables(TypedDict):
    actions: list[Action]  # Each is both a state and a node of a tree.
    machine_states: list[Action]
    engines: list[Action]
    tree_nodes: list[Action]


def all_actions(tables: Tables) -> list[Action]:
    return tables["actions"] + tables["engines"] + tables["machine_states"] + tables["tree_nodes"]


def describe_statuses(action: Action) -> None:
    """Moves each paragraph such as "success: ..." from the description to its status."""
    statuses = {each["name"]: each for each in action["signals"] if action["has_statuses"]}
    kept = []
    for paragraph in action["description"].split("\n"):
        name, _, meaning = paragraph.partition(": ")
        if name in statuses:
            statuses[name]["description"] = meaning
        else:
            kept.append(paragraph)
    action["description"] = "\n".join(kept)


def read_tables(build: Path) -> Tables:
    tables: Tables = json.loads(subprocess.check_output(build / "tests/manual/list-actions"))
    for action in all_actions(tables):
        describe_statuses(action)
    return tables


def for_editors(description: str) -> str:
    """The first paragraph, without the links, which lead somewhere only in the manual."""
    return re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", description.partition("\n")[0])


POSE: Schema = {"type": "array", "items": number("", -(10**9), 10**9), "minItems": 2, "maxItems": 3}


def plain(value: float) -> float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def parameter(port: Port) -> Schema:
    """A port as a state machine spells it."""
    about = for_editors(port["description"])
    about += f" It is in {UNITS[port['unit']]}." if port["unit"] in UNITS else ""
    default = port["default"]
    is_entry = default is not None and default.startswith("{")
    if port["type"] == "number":
        low, high = map(plain, port["range"]) if port["range"] else (None, None)
        value = default if default is None or is_entry else plain(float(default))
        return (whole if port["is_integer"] else number)(about, low, high, value)
    if port["type"] == "bool":
        return flag(about, None) | given(default=TRUTHS.get(default or "", default))
    if port["type"] == "point":
        return point(about)
    if port["type"] == "pose":
        about += " As [x, y], [x, y, yaw] or the name of a place."
        return {"description": about.strip(), **by_type("array", POSE, text(""))}
    if port["type"] == "poses":
        return listing(f"{about} Each is [x, y] or [x, y, yaw].".strip(), POSE)
    if port["type"] == "path":
        return listing(f"{about} As [[x, y], ...].".strip(), point())
    return text(about, default) | (WORDS if port["type"] == "any" else {})


def tree_port(port: Port) -> Schema:
    """A port as a priority list spells it: also as an entry, a setting, or a list of words."""
    schema = parameter(port)
    if not port["is_input"] and not port["is_free_text"]:
        schema["description"] += " Give it a variable, as {name}."
    elif port["type"] == "number":
        wanted = spelt(rf"\s*({DECIMAL}\s*|[${{].*)?", "a number, a {variable} or a $setting")
        return {**schema, "type": [*schema["type"], "array"], **wanted}
    return given(description=schema.get("description"), default=schema.get("default")) | WORDS
