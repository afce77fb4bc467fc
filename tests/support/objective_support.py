"""What the tests of Objectives share."""

import json
import os
import shlex
import sys
import time

import support

LIBRARY = support.EXAMPLES / "objectives" / "library"
CREEP = support.BUILD / "examples" / "objectives" / "creep.so"
PYTHON = f"{shlex.quote(sys.executable)} -S"
LOOK_UP_SHELF = f"LookUpShelf={PYTHON} {shlex.quote(str(LIBRARY.parent / 'look_up_shelf.py'))}"


def says(status, **outputs):
    """A shell command that writes one reply."""
    return "printf '%s\\n' " + shlex.quote(json.dumps({"status": status, "outputs": outputs}))


def is_alive(pid):
    try:
        os.kill(pid, 0)
        # An orphan stays a zombie where the first process does not reap.
        with open(f"/proc/{pid}/stat", encoding="utf-8") as stat:
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except (ProcessLookupError, FileNotFoundError):
        return False


class TestCase(support.TestCase):
    def add_tree(self, name, body):
        self.write(
            f"library/{name}.xml",
            f'<root BTCPP_format="4"><BehaviorTree ID="{name}">{body}</BehaviorTree></root>',
        )

    def add_shared_entry(self):
        """In Twice, the subtrees `first` and `second` have one entry as `d`, and each an `e`."""
        self.add_tree("Leg", '<Sequence><Sleep msec="{d}"/><Sleep msec="{e}"/></Sequence>')
        self.add_tree("Twice", '<Sequence><SubTree ID="Leg" name="first" d="{far}" e="0"/>'
                               '<SubTree ID="Leg" name="second" d="{far}" e="0"/></Sequence>')

    def objective(self, status, *arguments):
        """Does an Objective of the test's own library, or else of the examples'."""
        (self.folder / "library").mkdir(exist_ok=True)
        result = self.expect(
            status, "objective", "--library", "library", "--library", LIBRARY, *arguments
        )
        return json.loads(result.stdout or "null"), result.stderr

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.01)
        return result
