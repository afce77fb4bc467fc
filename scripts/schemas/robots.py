"""Robot files, of four classes."""

from vocabulary import (
    LARGEST_COUNT,
    Schema,
    class_pattern,
    flag,
    heading,
    listing,
    mapping,
    milliseconds,
    number,
    point,
    ref,
    table,
    text,
    when,
    whole,
)

Keys = dict[str, Schema]


def alike(schema: Schema, *keys: str) -> Keys:
    """For what has another name in each of Wheelly's releases."""
    return dict.fromkeys(keys, schema)


def any_body() -> Keys:
    sensor = {
        "reach": number("In m.", 0.01, 1000),
        "x": number("Metres ahead of the centre, or of the head's pivot.", -100, 100, 0),
        "y": number("Metres to the left of it.", -100, 100, 0),
        "yawDeg": number("Where it points, counter-clockwise from ahead.", -360, 360, 0),
        "halfAngleDeg": number("Of its cone.", 0, 85, 15),
        "onHead": flag("It turns with the head."),
    }
    return {
        "radius": number("Of the body, in m.", 0.001, 100),
        "track": number("Between the wheels, in m.", 0.001, 100),
        "maxSpeed": number("Of a wheel, in m/s.", 0.001, 100),
        "maxTurnRateDeg": number("Degrees a second. Default: from the speed, up to 86.", 1, 3600),
        "contactRadius": number("How far out a bump is mapped. Default: radius + 0.1.", 0.001, 100),
        "stopGap": number("With no bumpers, an echo this near blocks the way.", 0.001, 100, 0.08),
        "sensors": listing("Range sensors.", mapping("", sensor, ["reach"]), maxItems=64),
        "head": point("The head's pivot."),
        "headLimitDeg": number("How far the head turns each way. 0: there is none.", 0, 180, 0),
        "camera": flag("It has a camera that reads labels."),
        "cameraHalfAngleDeg": number("Of the camera's view.", 1, 180, 30),
        "bumpers": flag("It has bumpers."),
        "mayPush": flag("It may drive against a pressed bumper."),
        "steersItself": flag("It takes a heading and a speed, and reports a pose."),
    }


def wheelly_body() -> Keys:
    turning = number("A wheel's speed in a turn, in pps. Default: 5; in schema 3.2, 20.", 1, 20)
    view = number("The camera's full angle, in degrees.", 1, 179, 60)
    return {
        "maxRadarDistance": number("The sensor's reach. Default: 3 m; a lidar's, 2.", 0.01, 1000),
        "sensorReceptiveAngle": number("The sonar's half angle, in degrees.", 0, 85, 15),
        "lidarFOV": number("Gives it two lidars, with this full angle in degrees.", 0, 170),
        "headFOV": number("The head's full angle. Default: 180 degrees; with lidars 130.", 0, 180),
        **alike(view, "cameraFOV", "cameraViewAngle"),
        "headX": number("The head's pivot, in m to the right of the centre.", -1, 1),
        "headY": number("The head's pivot, in m ahead of the centre.", -1, 1),
        "frontLidarDistance": number("From the pivot, in m.", -1, 1),
        "rearLidarDistance": number("From the pivot, in m.", -1, 1),
        "cameraDistance": number("Has no effect.", -1, 1),
        "contactRadius": number("How far from the centre a bump is mapped, in m.", 0.01, 10, 0.28),
        "maxSpeed": number("Of a wheel, in pps.", 1, 60, 60),
        **alike(turning, "maxAngularSpeed", "maxRotPps"),
        "sendInterval": whole("Between two poses. In ms.", 1, 60000, 500),
        "scanInterval": whole("Between two ranges. In ms.", 1, 60000, 500),
        "targetRange": number("v1 firmware stops this near its goal. In m.", 0, 5.26, 0.1),
        "decelerateDistance": number("v1 firmware slows this near its goal. In m.", 0, 5.26, 0.4),
        "directionRange": number("v1 firmware's tolerance of a heading, in degrees.", 0, 180, 5),
        "maxRotRange": number("v1 firmware turns fastest this many degrees off.", 0, 180, 30),
    }


def simulation() -> Keys:
    period = milliseconds("The mean time until obstacles are drawn anew. 0: never.", 0, 0)
    ranges = milliseconds("Between two ranges.")
    return {
        "mapSeed": whole("Draws the room.", None, None, 0),
        "robotSeed": whole("Draws the noise.", None, None, 0),
        "mapFiles": listing("Floor plans, of which one is drawn.", text("")),
        **alike(whole("Obstacles to scatter.", 0, 10000, 0), "numObstacles", "numRandomObstacles"),
        **alike(whole("Labels to scatter.", 0, 10000, 0), "numLabels", "numRandomLabels"),
        **alike(period, "randomPeriod", "changeObstaclesPeriod", "obstaclePeriod", "labelPeriod"),
        "mapPeriod": milliseconds("The mean time until the room is drawn anew. 0: never.", 0, 0),
        "errSensor": number("The standard deviation of a range, in m.", 0, 10, 0),
        "errSigma": number("The standard deviation of speed and turn, as a share.", 0, 1, 0),
        "odometryDrift": number("The standard deviation of a wheel's error after 1 m.", 0, 1, 0),
        "acceleration": number("Of a wheel, in m/s^2.", 0.001, 1000, 1),
        "interval": milliseconds("The step.", 100),
        "motionInterval": milliseconds("Between two poses."),
        **alike(ranges, "rangeInterval", "proxyInterval", "lidarInterval"),
        "cameraInterval": milliseconds("Between two pictures."),
        "stalemateInterval": milliseconds("A robot wedged this long is lifted free.", 60000),
        **alike(milliseconds("Has no effect.", least=0), "tickInterval", "simulationInterval"),
    }


def commands(about: str) -> Schema:
    return listing(about, {"type": ["string", "boolean"], "examples": ["ci,500,500"]})


def link(retry_key: str) -> Keys:
    return {
        retry_key: milliseconds("Between two attempts to connect.", 500),
        "configureTimeout": milliseconds("How long a command's echo is awaited.", 1000),
        "watchDogTimeout": milliseconds("A robot this quiet is configured anew.", 3000),
        "configCommands": commands("Sent one at a time, over TCP or to v0 firmware."),
    }


def tcp_link() -> Keys:
    return {
        **link("connectionRetryInterval"),
        "robotHost": text("The robot's name or address."),
        "robotPort": whole("The robot's port.", 1, 65535, 22),
        "cameraHost": text("The QR service's name or address."),
        "cameraPort": whole("The QR service's port.", 1, 65535, 8100),
        "readTimeout": milliseconds("A connection this quiet is made anew.", 10000),
        "watchDogInterval": milliseconds("Has no effect.", least=0),
    }


def mqtt_link() -> Keys:
    settings = table("", whole("", -LARGEST_COUNT - 1, LARGEST_COUNT))
    return {
        **link("retryInterval"),
        "brokerUrl": text("tcp://HOST[:PORT], or ssl:// for TLS.", "tcp://localhost:1883"),
        "clientId": text("The host's name at the broker."),
        "user": text("The account at the broker."),
        "password": text("FSMBOT_MQTT_PASSWORD in the environment replaces it."),
        "caFile": text("The broker's authority. Default: the system's."),
        "certFile": text("A client certificate."),
        "keyFile": text("Its key, with no passphrase."),
        "robotId": {**text("Ends in /v0 or /v1."), "pattern": "v[01]$"},
        "qrDeviceId": text("The QR service."),
        "cameraId": text("A camera that is asked for each picture."),
        "cameraConfigCommands": commands("Sent to that camera."),
        "cameraInterval": milliseconds("Between two pictures.", 500),
        "cameraTimeout": milliseconds("How long a picture is awaited.", 2000),
        "config": listing("Settings for v1 firmware; each item is one message.", settings),
    }


def robot() -> Schema:
    classes: dict[str, tuple[str, Keys, list[str]]] = {
        "Robot": ("Any robot.", any_body() | simulation(), ["radius", "track", "maxSpeed"]),
        "SimRobot": ("A simulated Wheelly.", wheelly_body() | simulation(), []),
        "RealRobot": ("A real Wheelly, on TCP.", wheelly_body() | tcp_link(), ["robotHost"]),
        "MqttRobot": ("A real Wheelly, on MQTT.", wheelly_body() | mqtt_link(), ["robotId"]),
    }
    drift = number("The error to expect of a wheel's count after 1 m.", 1e-6, 1, 0.005)
    return {
        "description": "A robot's body, and its simulation or its link.",
        "type": "object",
        "required": ["class"],
        "properties": {"class": heading(*classes)["class"]},
        "allOf": [when("class", class_pattern(name), ref(name)) for name in classes],
        "definitions": {
            name: mapping(about, {**heading(*classes), **keys, "expectedDrift": drift}, required)
            for name, (about, keys, required) in classes.items()
        },
    }
