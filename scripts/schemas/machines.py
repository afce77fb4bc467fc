"""State machines. A state's keys and signals follow from its class."""

from actions import Action, Tables, for_editors, parameter
from vocabulary import (
    SCALAR,
    Schema,
    flag,
    heading,
    listing,
    mapping,
    number,
    or_null,
    ref,
    table,
    text,
    when,
)

OPERATORS = ["add", "sub", "mul", "div", "neg", "swap", "get", "put", "time", "localTime"]

# The loaders read these keys themselves, so they are not ports.
ENGINE_KEYS = {
    "StateMachine": {
        "file": text("It names the machine's file, from the folder of this file."),
        "states": ref("state-machine#states", "It holds the machine's states, by name."),
    },
    "BehaviorTree": {
        "file": text("It names the file of a tree or of a list, from the folder of this file."),
        "tree": text("It is the ID of the tree or behaviour to run, in place of the main one."),
    },
}

COMMON_KEYS = {
    "timeout": number("Signals `timeout` after so many ms.", 0, 1e19),
    "onInit": ref("program", "Runs once, at the start of the run."),
    "onEntry": ref("program", "Runs as the state is entered."),
    "onExit": ref("program", "Runs as the state is left."),
    "signals": listing("Further signals that the host may send.", text("")),
    "transitions": or_null(table("By a pattern that matches the whole signal.", ref("transition"))),
}


def state_of_class(action: Action) -> Schema:
    ports = [port for port in action["ports"] if port["is_input"]]
    own = {port["name"]: parameter(port) for port in ports}
    names = [signal["name"] for signal in action["signals"]]
    signals: Schema = {name: ref("transition") for name in [*names, "timeout"]}
    # The values of the common keys are judged once, for every class.
    common: Schema = dict.fromkeys(["class", "$id", *COMMON_KEYS], {})
    keys = common | {"transitions": {"properties": signals}} | own
    required = [port["name"] for port in ports if port["is_required"]]
    if action["name"] in ENGINE_KEYS:
        return mapping("", keys | ENGINE_KEYS[action["name"]])
    return mapping("", keys, required)


def class_names(about: str, actions: list[Action]) -> Schema:
    """Offers these, and takes any other, which may be the host's own."""
    offers = [
        {"const": each["name"], "description": for_editors(each["description"])} for each in actions
    ]
    return {"description": about, "anyOf": [{"type": "string"}, *offers]}


def state(actions: list[Action]) -> Schema:
    names = [action["name"] for action in actions]
    return {
        "type": "object",
        "required": ["class"],
        "properties": {"class": class_names("The state's action.", actions), **COMMON_KEYS},
        "allOf": [
            when("class", {"type": "string", "pattern": rf"(^|\.){name}(State)?$"}, ref(name))
            for name in names
        ],
    }


def state_machine(tables: Tables) -> Schema:
    childless = [each for each in tables["actions"] if each["kind"] not in ("decorator", "control")]
    actions = childless + tables["machine_states"] + tables["engines"]
    flow = {
        "entry": text("The first state."),
        "exitFirst": flag("Runs onExit before onTransition."),
        "onInit": ref("program", "Runs first, once."),
        "states": ref("states"),
    }
    transition = {
        "to": text("The next state."),
        "onTransition": ref("program", "Runs as the transition is taken."),
    }
    program = {"type": ["array", *SCALAR], "items": text("A token.", None, OPERATORS)}
    keys = heading("StateMachineAgent") | {"flow": mapping("", flow, ["entry", "states"])}
    return {
        **mapping("A state machine.", keys, ["flow"]),
        "definitions": {
            "states": table("The states, by name.", ref("state")),
            "state": state(actions),
            "transition": mapping("", transition, ["to"]),
            "program": or_null(program),
            **{action["name"]: state_of_class(action) for action in actions},
        },
    }
