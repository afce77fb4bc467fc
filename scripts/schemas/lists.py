"""Priority lists: trees in YAML or JSON, with dispatchers, conditions and reflexes."""

import re

from actions import WORDS, Action, Tables, tree_port
from machines import ENGINE_KEYS, class_names
from vocabulary import SCALAR, Schema, by_type, mapping, ref, table, text, when, whole

SCRIPTS = {
    "_failureIf": "A script. If it is true, the node fails without running.",
    "_successIf": "A script. If it is true, the node succeeds without running.",
    "_skipIf": "A script. If it is true, the node is skipped.",
    "_while": "A script. Once it is false, the node is halted and skipped.",
    "_onSuccess": "A script that runs after a success.",
    "_onFailure": "A script that runs after a failure.",
    "_onHalted": "A script that runs after a halt.",
    "_post": "A script that runs after a success or a failure.",
}


# The controls and decorators that are offered as conditions.
JOINTS = ["And", "Or", "Not", "Held", "Becomes", "DecisionList", "SleepDebt"]


def entries(about: str) -> Schema:
    """The text is a setting's name."""
    return {"description": about, "type": ["array", "string", "null"], "items": ref("entry")}


def port_of(tables: Tables, node: str, name: str) -> Schema:
    action = next(each for each in tables["tree_nodes"] if each["name"] == node)
    return tree_port(next(port for port in action["ports"] if port["name"] == name))


def setting_range() -> Schema:
    term = {"type": ["number", "string"]}
    bound = {"type": ["array", "number", "string"], "items": term}
    words = {"min": "At least", "max": "At most", "above": "More than", "below": "Less than"}
    about = "this: a number, a $setting, or a list of those to add up."
    return mapping("", {key: {"description": f"{words[key]} {about}", **bound} for key in words})


def common_keys(tables: Tables) -> dict[str, Schema]:
    return {
        "$schema": {"description": "Optional."},
        "behaviorID": text("Its name, by which others use it."),
        "settings": {"description": "What `$name` stands for, below.", "type": "object"},
        "settingRanges": table("The numbers that each setting may be.", setting_range()),
        "revision": whole("Raise it with an edit, so that earlier snapshots still open.", 0, 10000),
        "behavior": ref("entry", "Its child. With no class, the behaviour that this is a use of."),
        "behaviors": entries("Its children."),
        "weight": port_of(tables, "Weighted", "weight"),
        "cooldown_ms": port_of(tables, "Cooldown", "cooldown_ms"),
        "wantsToBeActivatedCondition": ref("entry", "It starts only while this holds."),
        "cancelCondition": ref("entry", "It is ended when this holds."),
        "runningVariable": port_of(tables, "WhileRunning", "variable"),
        "conditionID": text("The condition's name, by which others use it."),
        "holdTime_ms": port_of(tables, "Held", "holdTime_ms"),
        "condition": ref("entry", "Its condition."),
        "conditions": entries("The conditions that it joins."),
    }


def node_of_class(action: Action, anywhere: str) -> Schema:
    own = {port["name"]: tree_port(port) for port in action["ports"]}
    own |= ENGINE_KEYS.get(action["name"], {})
    if "states" in own:
        own["states"] = by_type("string", {}, own["states"])
    if action["condition_key"] != "condition":
        own[action["condition_key"]] = ref("entry", "Its condition.")
    if action["has_any_ports"]:
        return {"properties": own}
    is_engine = action["name"] in ENGINE_KEYS
    required = [port["name"] for port in action["ports"] if port["is_required"] and not is_engine]
    schema = mapping("", own, required)
    schema.setdefault("patternProperties", {})[f"^({anywhere})$"] = {}
    return schema


def by_class(key: str, actions: list[Action]) -> Schema:
    names = [action["name"] for action in actions]
    return when(key, {}, {"allOf": [when(key, {"const": name}, ref(name)) for name in names]})


def priority_list(tables: Tables) -> Schema:
    actions = tables["actions"] + tables["engines"] + tables["tree_nodes"]
    # Here Wait means Idle, and not Nav2's leaf.
    wait = next(each for each in actions if each["name"] == "Idle").copy()
    wait["name"] = "Wait"
    actions = [wait if each["name"] == "Wait" else each for each in actions]
    common = common_keys(tables)
    tests = [each for each in actions if each["kind"] == "condition" or each["name"] in JOINTS]
    names = {
        "behaviorClass": class_names("What it does.", actions),
        "conditionType": class_names("What it tests.", tests),
    }
    # The values of the common keys are judged once, for every class.
    anywhere = "|".join(["_.*", *(re.escape(key) for key in names | common)])
    node = {
        "properties": names | common | {key: text(about) | WORDS for key, about in SCRIPTS.items()},
        "allOf": [by_class("behaviorClass", actions), by_class("conditionType", tests)],
    }
    return {
        "description": "A behaviour, or a list of behaviours and conditions. The first runs.",
        "type": ["array", "object"],
        "items": {"type": "object", "allOf": [ref("node")]},
        "allOf": [ref("node")],
        "definitions": {
            "entry": {
                "description": "An ID, a file, a `$setting`, or a mapping in place.",
                "type": ["object", "null", *SCALAR],
                "allOf": [ref("node")],
            },
            "node": node,
            **{action["name"]: node_of_class(action, anywhere) for action in actions},
        },
    }
