"""The library's tables of actions, as list_actions.c prints them, and a port as a schema."""

import json
import subprocess
from pathlib import Path
from typing import TypedDict

from descriptions import describe_port
from vocabulary import (
    DECIMAL,
    SCALAR,
    Schema,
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


class Port(TypedDict):
    name: str
    description: str
    unit: str  # Empty if it has none.
    type: str
    is_input: bool
    is_output: bool
    is_required: bool
    is_integer: bool
    is_free_text: bool
    default: str | None
    range: list[float] | None


class Action(TypedDict):
    name: str
    description: str
    kind: str
    symbol: str
    ports: list[Port]
    signals: list[str]
    needs: list[str]
    has_any_ports: bool
    condition_key: str


class Tables(TypedDict):
    actions: list[Action]  # Each is both a state and a node of a tree.
    machine_states: list[Action]
    engines: list[Action]
    tree_nodes: list[Action]


def read_tables(build: Path) -> Tables:
    tables: Tables = json.loads(subprocess.check_output(build / "tests/manual/list-actions"))
    return tables


def plain(value: float) -> float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def parameter(action: Action, port: Port) -> Schema:
    """A port as a state machine spells it."""
    about = port["description"] or describe_port(action["name"], port["name"])
    about += f" Its unit is {port['unit']}." if port["unit"] else ""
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
    if port["type"] == "path":
        return listing(f"{about} As [[x, y], ...].".strip(), point())
    return text(about, default) | (WORDS if port["type"] == "any" else {})


def tree_port(action: Action, port: Port) -> Schema:
    """A port as a priority list spells it: also as an entry, a setting, or a list of words."""
    schema = parameter(action, port)
    if not port["is_input"] and not port["is_free_text"]:
        about = schema["description"] if port["description"] else "A result."
        schema["description"] = f"{about} Give it a variable, as {{name}}."
    elif port["type"] == "number":
        wanted = spelt(rf"\s*({DECIMAL}\s*|[${{].*)?", "a number, a {variable} or a $setting")
        return {**schema, "type": [*schema["type"], "array"], **wanted}
    return given(description=schema.get("description"), default=schema.get("default")) | WORDS
