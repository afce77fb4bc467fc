"""What an editor shows for the actions and parameters that have no description in the source."""


def lines(listing: str) -> dict[str, str]:
    """Each line is some names, a colon, and what they mean."""
    pairs = (line.split(": ", 1) for line in listing.strip().splitlines() if line)
    return {name: meaning for names, meaning in pairs for name in names.split()}


CLASSES = lines("""
Halt: Stands, and may scan.
Mapping: Looks all the way round.
Avoiding: Backs away from a contact.
ClearMap: Forgets the map's cells, and keeps the labels.
ExploringPoint: Picks a far point, as `target`.
CautiousPoint: Picks the middle of the free space, as `target`.
MoveTo: Drives to a point.
MovePath: Drives through points.
LabelStuck: Stays near a label.
SearchLabel FindLabel: Plans a path to a label.
SearchUnknown FindUnknown: Plans a path to an unknown area.
SearchRefresh FindRefresh: Plans a path to the cell with the oldest reading.

TurnTo: Turns on the spot, the shorter way.
SquareUp: Faces the nearest wall.
MeasureObstacle: Finds both edges of the nearest thing, and faces it.
FindDoorway: Finds a doorway, and faces it.
PassDoorway: Finds a doorway, and drives through it.
GoToDock: Drives onto the charger.
LeaveDock: Corrects the pose, and drives off the charger.
BackOff: Moves away from a cliff or a contact.
SlowWhenUnsure: Limits its child's speed as the pose grows uncertain.
BeaconCheckpoint: Corrects the position by the dock's beacon while its child runs.
LevelCheckpoint: Corrects the position where a signal steps while its child runs.
DoorwayCheckpoint: Sweeps for a doorway, and corrects the pose by it.
FollowLine: Follows the edge of a line.
ExploreMaze: Explores a line maze, and sets `route`.
DriveRoute: Drives a route through a line maze.

TurnAway: Turns on the spot, away from a bearing.
Roam: Drives in random curves, blindly.
SeekSignal: Roams, and turns about when a signal falls.
""")

# `Class.port` wins over `port`.
PORTS = lines("""
$id: Optional. Schema 1.0 selects the band from minDistance to maxDistance.
Halt.scanInterval: The time between two looks, in ms. 0: no scan.
Mapping.scanInterval: Has no effect.
minSensorDir maxSensorDir: An end of the scan, in degrees clockwise from ahead.
sensorDirNumber: The looks in a scan.
turnAngle: Between two sweeps, in degrees.
minNumberOfSamples: The readings at each angle.
safeDistance safetyDistance: The room to keep from obstacles, in m.
maxDistance: How far it looks, in m.
x y: Of the target, in m.
stopDistance: How near the end it stops, in m.
maxSpeed Avoiding.speed MovePath.speed LabelStuck.speed: In pps, of 5.26 mm/s.
SearchLabel.speed SearchUnknown.speed SearchRefresh.speed: In pps, of 5.26 mm/s.
FindLabel.speed FindUnknown.speed FindRefresh.speed: In pps, of 5.26 mm/s.
speed minSpeed: In m/s.
direction: The heading to end with, in degrees clockwise from +y.
directionRange toleranceDeg: The tolerance of the heading, in degrees.
approachDistance: From how far a point counts as reached, in m.
LabelStuck.distance: The middle of the band, in m. Default: 0.8.
LabelStuck.maxDistance: How far it looks, in m; with minDistance, the far end of the band.
minDistance: The near end of the band, in m.
searchDistance: How far it looks, in m. Default: 3.
correlationDistance: How far an echo may be from the label, in m.
pattern: Matches some part of the label's name.
SearchLabel.distance FindLabel.distance: How near the label the path ends, in m.
growthDistance: The planner's step, in m.
seed: Of its random choices.
maxIterations: The planner's limit.
minGoals: How many paths it finds before it picks the shortest.
maxSearchTime: In ms, counted as a fixed amount of work.
drive: It also drives the path.

distance: How far, in m.
yawDeg: In degrees, counter-clockwise from +x.
relative: The yaw counts from the heading at entry.
sweepDeg: How wide it looks, in degrees.
minWidth maxWidth: Of a doorway, in m.
minHallWidth maxHallWidth: Of a hallway, in m.
beyond: How far past the doorway it stops, in m.
dock: Where the charger is. Default: where it was first met.
maxTime: It gives up after this, in ms.
beaconReach: How far the beacon is heard, in m.
halfAt: The uncertainty at which the speed is halved, in m.
signal: The name of one of the host's signals.
LevelCheckpoint.change: The least step that counts.
lines: The two ends of each line. Default: it learns them.
doorways: The two jambs of each doorway. Default: it learns them.
deceleration: Before a planned stop, in m/s^2.
kp ki kd: A steering gain.
lineLevel floorLevel: What the sensor reads there, from 0 to 1.
goalLevel: A reading above this is the marker. 1: there is none.
sensorOffset: From the axle to the sensor, in m.
lineWidth cellSize: In m.
edge: left or right.
searchAngleDeg: How far it looks each way for a lost line.
strategy: graph or sampling.
spotRadius: Of the patch that the sensor sees, in m.
readingInterval: Between two readings, in ms.
readingsPerSample: The readings that one sample averages.
agreeingSamples: How many in a row settle a direction.
settlingSamples: How many are ignored after a turn.
route: The cells, from [0, 0].

fromYawDeg: The yaw to turn from. Default: that at entry.
bearingDeg: Positive to the left.
byDeg: How far it turns.
""")


def describe_port(action: str, port: str) -> str:
    return PORTS.get(f"{action}.{port}", PORTS.get(port, ""))
