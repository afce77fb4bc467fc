"""Executor, controller, modeller and world files."""

from settings import Settings
from vocabulary import Schema, heading, listing, mapping, number, point, text, whole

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
