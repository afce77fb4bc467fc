"""What an editor shows for each action and parameter. The library's tables have the rest."""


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
Passive: Waits for a signal from the host.
Success: Ends the machine with `success`.
Failure: Ends the machine with `failure`.
StateMachine: A machine, from a file or in place.
BehaviorTree: A tree or a priority list, from a file.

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

DispatcherStrictPriority DispatcherStrictPriorityWithCooldown: Runs the first willing child.
DispatcherQueue: Runs its children in turn, and skips those that are unwilling.
DispatcherRandom: Runs one willing child, drawn by weight.
DispatcherPassThrough: Runs its one child.
AnimSequence: Gives the host cues, one after another.
Idle Wait: Does nothing for a time.
PowerOff: Stops the motors and cuts the power.
Weighted: What the key `weight` becomes.
Cooldown: What the key `cooldown_ms` becomes.
StartWhen: What the key `wantsToBeActivatedCondition` becomes.
CancelWhen: What the key `cancelCondition` becomes.
WhileRunning: What the key `runningVariable` becomes.
Signal: One of the host's signals is within bounds.
Variable: A variable is within bounds.
And: All of its conditions hold.
Or: Any of its conditions holds.
Not: Its condition does not hold.
Held: Its condition has held for a time.
Becomes: Its condition holds, and did not in the step before.
DecisionList: Any of its conditions holds; it names the first.
SleepDebt: The debt of sleep has reached 1.

Arbiter: Lets reflexes and tasks interrupt a plan.
Reflex: A response to a trigger, with a priority.
Task: What an Arbiter runs when it is asked for by name.
RunTask: Starts a task of the Arbiter above, and waits for it.
ChoosePlan: Picks a plan by mood, comfort and chance.
Plan: One choice of a ChoosePlan.
Temperament: Lets comfort fade and mood follow it.
Bumped: A bumper is pressed, or the wheels have stalled.
ObjectNear: The robot drives towards a near echo.
Stuck: Driving has got nowhere.
SignalChanged: A signal has left its usual level.
ValueChanged: A number has left its usual level.
TurnAway: Turns on the spot, away from a bearing.
Roam: Drives in random curves, blindly.
SeekSignal: Roams, and turns about when a signal falls.

Sequence AsyncSequence: Runs its children in turn until one fails.
Fallback AsyncFallback: Runs its children in turn until one succeeds.
SequenceWithMemory: A sequence that keeps its place after a failure or a halt.
ReactiveSequence: A sequence that starts at its first child in each tick.
ReactiveFallback: A fallback that starts at its first child in each tick.
Parallel: Ticks its children together until a count is met.
ParallelAll: Ticks its children together until all have ended.
IfThenElse: The first child picks the second or the third, once.
WhileDoElse: The first child picks the second or the third, in each tick.
Switch2 Switch3 Switch4 Switch5 Switch6: Runs the child of the first equal case, else the last.
TryCatch: A sequence whose last child runs only after a failure.
Inverter: Swaps success and failure.
ForceSuccess: Makes a failure a success.
ForceFailure: Makes a success a failure.
KeepRunningUntilFailure: Runs its child again until it fails.
Repeat RepeatUnlessFailureEachTick: Runs its child again after a success.
RetryUntilSuccessful: Runs its child again after a failure.
RunOnce: Runs its child only the first time.
Precondition: Starts its child only if a script is true.
LoopInt LoopDouble LoopBool LoopString ForEach: Runs its child for each item, until a failure.
ForEachUntilSuccess: Runs its child for each item, until a success.
SkipUnlessUpdated: Skips its child until an entry is written again.
WaitValueUpdate: Waits until an entry is written again.
WasEntryUpdated: Succeeds if an entry has been written again.
Timeout: Halts its child and fails when the time is up.
Delay: Waits, then runs its child.
Sleep: Waits, then succeeds.
AlwaysSuccess: Succeeds.
AlwaysFailure: Fails.
Script: Runs a script.
ScriptCondition: A script is true.
SetBlackboard: Writes an entry.
UnsetBlackboard: Removes an entry.
SubTree: Gives its child entries of its own.
LoadObjectiveParameters: Puts a YAML file in an entry.
BlackboardCheckInt BlackboardCheckDouble: Runs its child if two numbers are equal.
BlackboardCheckBool BlackboardCheckString: Runs its child if two values are equal.

PipelineSequence: A sequence that keeps ticking the children that it has passed.
RecoveryNode: After the first child's failure runs the second, then tries again.
RoundRobin: Takes its children in turn, keeping its place after a success.
NonblockingSequence: Ticks all its children, until one fails or all succeed.
PersistentSequence: A sequence whose place is an entry.
PauseResumeController: Has children for resumed, paused, on pause and on resume.
RateController: Runs its child at a rate.
DistanceController: Runs its child again when the robot has moved.
SpeedController: Runs its child at a rate that follows the speed.
GoalUpdatedController: Runs its child again when the goal changes.
SingleTrigger: Runs its child once, then fails.
GoalUpdater: Passes on a goal, or its update.
PathLongerOnApproach: Runs its child when a short path becomes much longer.
ComputePathToPose: Plans a path to a point.
FollowPath: Drives a path, and takes up a new one on the way.
Spin: Turns on the spot by an angle.
BackUp: Reverses.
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
safeDistance safetyDistance clearance: The room to keep from obstacles, in m.
maxDistance: How far it looks, in m.
x y: Of the target, in m.
stopDistance: How near the end it stops, in m.
maxSpeed Avoiding.speed MovePath.speed LabelStuck.speed: In pps, of 5.26 mm/s.
SearchLabel.speed SearchUnknown.speed SearchRefresh.speed: In pps, of 5.26 mm/s.
FindLabel.speed FindUnknown.speed FindRefresh.speed: In pps, of 5.26 mm/s.
speed minSpeed backup_speed: In m/s.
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
entry: The entry that it watches.
StateMachine.entry: The first state.
exitFirst: Runs onExit before onTransition.

distance backup_dist: How far, in m.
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

animations: The cues to play.
AnimSequence.duration_ms: The wait after each cue.
duration_ms: How long. Default: until it is interrupted.
endsWithLast: It also ends when its last child does.
Weighted.weight: Its share under DispatcherRandom; for a Plan, the base of its score.
weight: The base of its score.
cooldown_ms: How long after its end it is unwilling to start.
WhileRunning.variable: A variable that is true while it runs.
variable: The variable that it tests.
holdTime_ms: How long it must have held without a break.
above below equals: A bound. With none, anything but 0 passes.
hysteresis: Once it holds, each bound is wider by this much.
optional: The robot may lack the signal.
among: The IDs to ask. Default: all.
tiringTime_ms: The time in which the debt rises from 0 to 1.
restingTime_ms: The time in which it falls back.

task: The name of the task to run.
feedback: Praise, up to 1, or blame, down to -1.
feedbackWindow_ms: How long after a reflex feedback is still about it.
feedbackComfort: What a feedback of 1 adds to comfort.
comfort restingComfort: From 0 to 1.
mood: From -1, gloomy, to 1, playful.
priority: The higher wins.
feedbackStep: What a feedback of 1 adds to the priority.
minPriority maxPriority: How far feedback can move the priority.
timeout_ms: From the first trigger. 0: never.
keep: A variable whose value is stored at the trigger, as `data`.
onTrigger: A script that runs at the trigger.
comfortWeight: How much a plan's value counts when comfort is low.
chance: How much luck counts.
learningRate: How far a plan's value moves towards each result.
moodAffinity: What a mood of 1 adds to its score.
comfortTime_ms moodTime_ms: A time constant.
whim: The standard deviation of the swings of mood.
ObjectNear.distance: From the rim, in m.
halfAngleDeg: From ahead.
travel: How far the wheels were asked to go, in m.
radius: How near the robot has kept, in m.
rise fall: How far from the usual level.
within_ms: The time constant with which the usual level follows.
fromYawDeg: The yaw to turn from. Default: that at entry.
bearingDeg: Positive to the left.
byDeg: How far it turns.
curveDeg: The most that it turns in a metre.
drop: It turns about when the signal has fallen by this.

code if: A script.
num_cycles num_attempts: How often. -1: without end.
success_count failure_count max_failures: A number of children. -1: all.
msec delay_msec: In ms.
wait_duration time_allowance: In s.
spin_dist: In radians.
goal_tolerance: In m.
server_name server_timeout planner_id controller_id goal_checker_id: Has no effect.
progress_checker_id path_handler_id global_frame robot_base_frame: Has no effect.
""")


def describe_port(action: str, port: str) -> str:
    return PORTS.get(f"{action}.{port}", PORTS.get(port, ""))
