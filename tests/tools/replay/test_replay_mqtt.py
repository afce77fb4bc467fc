"""A run against the emulator over MQTT, replayed with no broker."""

import subprocess

from record_support import RecordingTestCase
from support import EXAMPLES
from wire import WireTestCase, free_port


class Mqtt(RecordingTestCase, WireTestCase):
    def test_it_replays_and_holds_no_password(self):
        port, password, users = free_port(), "tiger-lily-9", self.folder / "users"
        subprocess.run(["mosquitto_passwd", "-c", "-b", users, "me", password], check=True)
        broker = self.start_broker(port, f"password_file {users}")
        robot = self.robot_file("v1", port, f"user: me\npassword: {password}\n")
        emulator = self.start_emulator(robot, speed=10)
        summary = self.record("--robot", robot, "--agent", EXAMPLES / "agents" / "patrol.yml",
                              "--speed", 10, "-t", 40)
        self.assertGreater(summary["distance_m"], 0.1)
        emulator.kill()
        broker.kill()
        self.assert_replays(summary)
        self.assertNotIn(password.encode(), self.file.read_bytes())
