"""Validates files against doc/schemas, reading them as an editor does."""

import functools
import json
import re
import warnings

import jsonschema
import yaml
from support import ROOT

FOLDER = ROOT / "doc" / "schemas"
SCHEMAS = {
    path.name.split(".")[0]: json.loads(path.read_text()) for path in FOLDER.glob("*.schema.json")
}


def definition(name):
    """`format`, or `format#definition`."""
    file, _, part = name.partition("#")
    return SCHEMAS[file]["definitions"][part] if part else SCHEMAS[file]


@functools.cache
def validator(name):
    store = {(FOLDER / f"{file}.schema.json").as_uri(): each for file, each in SCHEMAS.items()}
    home = (FOLDER / f"{name.partition('#')[0]}.schema.json").as_uri()
    # Its successor is newer than Debian's jsonschema.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        resolver = jsonschema.RefResolver(home, store[home], store)
        return jsonschema.Draft7Validator(definition(name), resolver=resolver)


def faults(name, document):
    """The path and the text of each."""
    return [
        ("/".join(map(str, error.absolute_path)), error.message[:200])
        for error in validator(name).iter_errors(document)
    ]


def parse(text):
    if re.match(r"\s*(//|[\[{]\s*[\n\"])", text):
        return json.loads(re.sub(r"^\s*//.*", "", text, flags=re.MULTILINE))
    # The round trip makes every key text.
    return json.loads(json.dumps(yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))))
