"""Executor, controller, modeller and world files, and those of places."""

from settings import Settings
from vocabulary import (
    Schema,
    by_type,
    heading,
    listing,
    mapping,
    number,
    or_null,
    point,
    table,
    text,
    whole,
)

LARGEST_SIDE = 8192


def executor() -> Schema:
    return mapping(
        "Names the files of a run. A path starts from the working directory, else from this file.",
        {
            **heading(),
            "agent": text("The behaviour's file."),
            "robot": text("The robot's file."),
            "controller": text("The controller's file."),
            "modeller": text("The modeller's file."),
        },
    )


def controller(settings: Settings) -> Schema:
    keys = {**heading("RobotController"), **settings.keys("controller")}
    return mapping("The pace of decisions, and of the link to a real Wheelly.", keys)


def modeller(settings: Settings) -> Schema:
    keys = {**heading("WorldModeller"), **settings.keys("modeller")}
    return mapping("How readings become the robot's map.", keys)


def world() -> Schema:
    rectangle = {"corner": point("One corner."), "size": point("The way to the opposite corner.")}
    component = {
        "singles": listing("Points.", point()),
        "lines": listing("Points, each joined to the next.", point()),
        "rect": mapping("The outline of a rectangle.", rectangle, ["corner", "size"]),
    }
    shape = {
        "radius": number("Of the discs, in m. Required unless there is a grid.", 0.001, 1000),
        "label": text("What a camera reads on it."),
        "components": listing("Where the discs lie.", mapping("", component)),
    }
    keys = {
        **heading("MapBuilder"),
        "size": whole("Lays the shapes on a grid with so many cells a side.", 1, LARGEST_SIDE),
        "gridSize": number("A cell's side, in m.", 0.001, 1000),
        "shapes": listing("The obstacles.", mapping("", shape, ["components"])),
    }
    return {
        **mapping("A floor plan for the simulator.", keys, ["shapes"]),
        "dependencies": {"size": ["gridSize"], "gridSize": ["size"]},
    }


def places() -> Schema:
    pose = listing("[x, y], or [x, y, yaw] in radians.", number("", None, None), minItems=2)
    pose["maxItems"] = 3
    about = "Two opposite corners of a rectangle, or those of a polygon."
    corners = listing(about, point(), minItems=2, maxItems=256)
    room = mapping("", {"corners": corners, "at": pose}, ["corners"])

    def named(about: str, value: Schema) -> Schema:
        names = {"maxLength": 63, "pattern": "^[^;]+$"}
        return {**or_null(table(about, value)), "propertyNames": names}

    keys = {
        **heading("Places"),
        "version": whole("The version of the format.", 1, 1),
        "places": named("Points that the robot can be sent to.", pose),
        "rooms": named("Areas that it can be sent to, or sweep.", by_type("object", room, corners)),
        "keepOut": {
            "description": "Areas that it must not enter, with or without names.",
            **by_type("array", listing("", corners), named("", corners)),
        },
        "keepOutMask": text("The YAML file of a Nav2 keep-out mask."),
    }
    return mapping("A map's named places, rooms and keep-out zones.", keys, ["version"])
