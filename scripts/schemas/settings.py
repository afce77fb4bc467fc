"""The library's tables of settings, as list_settings.c prints them, and their keys as schemas."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from vocabulary import Schema, duration, flag, given, listing, mapping, number, numbers, text, whole

Keys = dict[str, Schema]

DURATION_UNITS = {"h": 3600000, "min": 60000, "s": 1000, "ms": 1}


class Key(TypedDict):
    group: str
    names: list[str]
    form: str
    min: float
    max: float
    scale: float  # The member's value for each unit of the file's.
    preset: float
    is_required: bool
    about: str
    default_text: str | None


class Row(TypedDict):
    member: str
    count_member: str | None
    type: str
    inner: str | None  # The struct that the member is, or that its items are.
    stored: str | None
    unit: str | None
    about: str
    min: float
    max: float
    default: float
    default_text: str | None
    keys: list[Key]


def tidy(value: float) -> float:
    """Without the last digits, which a change of unit spoils."""
    rounded = value if value.is_integer() else float(f"{value:.12g}")
    return int(rounded) if rounded.is_integer() else rounded


def unit_of(row: Row, key: Key) -> str:
    unit = row["unit"] or ""
    if key["form"] == "degrees":
        return unit.replace("rad", "degrees")
    return {"member": unit, "pps": "pps", "pair": unit}.get(key["form"], "")


def is_flag(row: Row, key: Key) -> bool:
    return key["form"] == "bit" or row["type"] == "flag"


def is_number(row: Row, key: Key) -> bool:
    return row["type"] in ("real", "whole") and key["form"] in ("member", "degrees", "pps")


def default_of(row: Row, key: Key) -> bool | float | str | None:
    """As a file would spell it. None if there is none, or if only words can say it."""
    if key["is_required"] or key["default_text"] is not None:
        words = key["default_text"] or ""
        return int(words) if words.isdigit() else None
    if is_flag(row, key):
        return False
    value = tidy(key["preset"] or row["default"] / key["scale"])
    if key["form"] == "duration":
        unit = next(name for name, ms in DURATION_UNITS.items() if value % ms == 0)
        return f"{value // DURATION_UNITS[unit]}{unit}"
    return value if is_number(row, key) or key["form"] == "seed" else None


def describe(row: Row, key: Key) -> str:
    unit, default = unit_of(row, key), key["default_text"]
    advice = duration("")["description"] if key["form"] == "duration" else ""
    parts = [key["about"], unit and f"The unit is {unit}.", advice]
    parts.append(f"Default: {default}." if default else "")
    return " ".join(filter(None, parts))


@dataclass
class Settings:
    tables: dict[str, list[Row]]  # By the name of the struct.

    def in_groups(self, *groups: str) -> list[tuple[str, Row, Key]]:
        return [
            (struct, row, key)
            for group in groups
            for struct, rows in self.tables.items()
            for row in rows
            for key in row["keys"]
            if key["group"] == group
        ]

    def required(self, *groups: str) -> list[str]:
        return [key["names"][0] for _, _, key in self.in_groups(*groups) if key["is_required"]]

    def keys(self, *groups: str, **shapes: Schema) -> Keys:
        """`shapes` has the schema of each key that the loader reads by hand, and any keywords
        that another key has beyond those of its row."""
        found: Keys = {}
        for _, row, key in self.in_groups(*groups):
            name = key["names"][0]
            schema = shapes[name] if key["form"] == "by hand" else self.shape(row, key)
            schema = {"description": "", **schema, **shapes.get(name, {})}
            for each in key["names"]:
                assert each not in found, f"two rows have the key {each}"
                found[each] = {**schema, "description": describe(row, key)}
        return found

    def shape(self, row: Row, key: Key) -> Schema:
        form, default = key["form"], default_of(row, key)
        if form == "anything":
            return {}
        if form == "pair":
            return numbers("", 2)
        if form == "seed":
            return whole("", None, None, default)
        if form == "duration":
            return duration("") | given(default=default)
        if is_flag(row, key):
            return flag("")
        if row["type"] == "text":
            return text("")
        if row["type"] == "list":
            group = key["names"][0]
            item = mapping("", self.keys(group), self.required(group))
            return listing("", item, maxItems=tidy(row["max"]) if row["max"] < 2**31 else None)
        kind = whole if row["type"] == "whole" else number
        return kind("", tidy(key["min"]), tidy(key["max"]), default)


def read_settings(build: Path) -> Settings:
    return Settings(json.loads(subprocess.check_output(build / "tests/manual/list-settings")))
