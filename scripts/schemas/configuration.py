"""Executor, controller, modeller and world files."""

from vocabulary import (
    LARGEST_COUNT,
    Schema,
    heading,
    listing,
    mapping,
    milliseconds,
    number,
    numbers,
    point,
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


def controller() -> Schema:
    return mapping(
        "The pace of decisions, and of the link to a real Wheelly.",
        {
            **heading("RobotController"),
            "reactionInterval": milliseconds("The least time between two transitions.", 300, 0),
            "commandInterval": milliseconds("How often a standing command is repeated.", 600),
            "interval": milliseconds("Has no effect.", least=0),
            "supplyValues": numbers("Two different readings of the supply sensor.", 2),
            "voltages": numbers("The volts at those two readings.", 2),
        },
    )


def modeller() -> Schema:
    persistence = milliseconds("How long a cell's last reading counts. Default: for ever.")
    return mapping(
        "How readings become the robot's map.",
        {
            **heading("WorldModeller"),
            "radarWidth": whole("The map's cells along x.", 1, LARGEST_SIDE, 125),
            "radarHeight": whole("The map's cells along y.", 1, LARGEST_SIDE, 125),
            "radarGrid": number("A cell's side, in m.", 0.001, 1000, 0.1),
            "radarDecay": milliseconds("Old evidence weakens by 1/e in this time.", 120000),
            "radarCleanInterval": milliseconds("How often old readings are dropped.", 3600000),
            "echoPersistence": persistence,
            "obstaclePersistence": persistence,
            "contactPersistence": milliseconds("How long a bump counts.", 900000),
            "correlationInterval": milliseconds("How old a range may be to place a label.", 2000),
            "markerSize": number("A label lies half of this behind its echo. In m.", 0, 100, 0.2),
            "markerDecay": milliseconds("How fast a label moves to a new sighting.", 1000),
            "markerCleanDecay": milliseconds("How fast a label that is missed fades.", 300000),
            "minNumberEvents": whole("The misses before a label fades.", 1, LARGEST_COUNT, 1),
            "numSectors": whole("The directions that CautiousPoint looks in.", 3, 360, 24),
            "minRadarDistance": number("CautiousPoint ignores what is nearer. In m.", 0, 100, 0.3),
            "gridMapSize": {"description": "Has no effect."},
            "robotMapSize": {"description": "Has no effect."},
        },
    )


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
