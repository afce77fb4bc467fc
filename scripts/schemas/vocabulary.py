"""The kinds of value in the files, as JSON Schema (draft 7, which editors know best).

The loaders keep every scalar as text until a key says what it is. So a number may be quoted, a name
may look like a number. Null is no value, except where a format gives it a meaning.
"""

from typing import Any

Schema = dict[str, Any]

DECIMAL = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
TRUTH = "true|false|True|False|TRUE|FALSE"
SCALAR = ["string", "number", "boolean"]
LARGEST_COUNT = 2**31 - 1


def given(**keywords: Any) -> Schema:
    return {key: value for key, value in keywords.items() if value not in (None, "", [])}


def ref(name: str, about: str = "") -> Schema:
    """`name` is a definition in this schema, or `format#name` one in another."""
    other, _, definition = name.rpartition("#")
    target = {"$ref": f"{other and other + '.schema.json'}#/definitions/{definition}"}
    # Draft 7 ignores whatever stands beside a $ref.
    return {"description": about, "allOf": [target]} if about else target


def spelt(pattern: str, wanted: str) -> Schema:
    """VS Code shows the message in place of the pattern."""
    return {"pattern": f"^({pattern})$", "patternErrorMessage": f"Expected {wanted}."}


def number(about: str, low: float | None, high: float | None, default: Any = None) -> Schema:
    bounds = given(description=about, default=default, minimum=low, maximum=high)
    return {**bounds, "type": ["number", "string"], **spelt(DECIMAL, "a number")}


def whole(about: str, low: float | None, high: float | None, default: Any = None) -> Schema:
    return {**number(about, low, high, default), "type": ["integer", "string"]}


def flag(about: str, default: bool | None = False) -> Schema:
    keywords = given(description=about, default=default)
    return {**keywords, "type": ["boolean", "string"], **spelt(TRUTH, "true or false")}


def text(about: str, default: str | None = None, examples: list[str] | None = None) -> Schema:
    return given(description=about, default=default, examples=examples, type=SCALAR)


def duration(about: str) -> Schema:
    return {
        **text(f"{about} With a unit: 200ms, 1.5s, 5min, 2h, 7d.".strip()),
        "type": ["string", "number"],
        **spelt(r"[\d.]+ *(ms|s|min|h|d)|[0.]+ *", "a time with a unit"),
        "maximum": 0,  # Only this needs no unit.
    }


def listing(about: str, item: Schema, **keywords: Any) -> Schema:
    return given(description=about, type="array", items=item, **keywords)


def numbers(about: str, count: int) -> Schema:
    item = number("", -(10**9), 10**9)
    return given(description=about, type="array", minItems=count, maxItems=count, items=item)


def point(about: str = "") -> Schema:
    return numbers(f"{about} As [x, y].".strip(), 2)


def mapping(about: str, keys: dict[str, Schema], required: list[str] | None = None) -> Schema:
    """With these keys and no others."""
    keywords = given(description=about, type="object", required=required)
    # Some validators take a property named $id for the keyword.
    named = {key: value for key, value in keys.items() if key != "$id"}
    patterns = given(patternProperties={r"^\$id$": keys["$id"]} if "$id" in keys else None)
    return {**keywords, "properties": named, **patterns, "additionalProperties": False}


def table(about: str, value: Schema) -> Schema:
    """With any keys."""
    return given(description=about, type="object", additionalProperties=value)


def or_null(schema: Schema) -> Schema:
    if "type" not in schema:
        return schema
    kinds = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    return {**schema, "type": [*kinds, "null"]}


def when(key: str, value: Schema, then: Schema) -> Schema:
    return {"if": {"type": "object", "required": [key], "properties": {key: value}}, "then": then}


def by_type(kind: str, then: Schema, otherwise: Schema) -> Schema:
    """Unlike anyOf, this leaves an editor in no doubt about which alternative is at fault."""
    return {"if": {"type": kind}, "then": then, "else": otherwise}


def class_pattern(*names: str) -> Schema:
    """Java's package may stand in front."""
    return {"type": "string", "pattern": rf"(^|\.)({'|'.join(names)})$"}


def heading(*classes: str) -> dict[str, Schema]:
    """The keys that may open one of Wheelly's files."""
    keys = {"$schema": {"description": "Optional."}, "$id": {"description": "Optional."}}
    if not classes:
        return keys
    about = {"description": "What the file describes.", "examples": list(classes)}
    return {**keys, "class": {**about, **class_pattern(*classes)}}
