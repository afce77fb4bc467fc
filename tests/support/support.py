"""What the tests of the command share. Run as a script, it runs one test file and prints TAP."""

import importlib.util
import json
import os
import pathlib
import shlex
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("FSMBOT_BUILD", ROOT / "build"))
FSMBOT = BUILD / "tools" / "fsmbot"
EXAMPLES = ROOT / "examples"
STORED = ROOT / "tests" / "compatibility"
DATA = ROOT.parent / "shared" / "data"

# The compiler's flags for the sanitizers and for coverage, if the library was built with them. A
# host must then be built with them too.
INSTRUMENTATION = os.environ.get("FSMBOT_INSTRUMENTATION", "").split()

# The one setting that sizes every sweep. doc/internals/architecture.md explains it, and test.h has
# its C side.
DEFAULT_SEEDS = 5
SEEDS = int(os.environ.get("FSMBOT_SEEDS", DEFAULT_SEEDS))
if SEEDS < 1:
    sys.exit("FSMBOT_SEEDS must be a whole number above 0")


def seeds(most, least=1):
    """How many seeds a sweep takes. `least` is the fewest on which its threshold can be judged."""
    return max(least, min(SEEDS, most))


def stride(widest):
    """The gap between the cases that a sweep takes: `widest` on one seed, and 1 by default."""
    return 1 + (widest - 1) * (DEFAULT_SEEDS - seeds(DEFAULT_SEEDS)) // (DEFAULT_SEEDS - 1)


def soak(test):
    """Marks a test as long, so that it is left out on one seed."""
    test.is_long = True
    return test


def fsmbot(*arguments, cwd=None, timeout=300):
    """Runs the command to its end."""
    return subprocess.run(
        [FSMBOT, *map(str, arguments)],
        cwd=cwd,
        timeout=timeout,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def describe(result):
    """A finished command and the end of what it printed, for the message of a failure."""
    command = shlex.join(map(str, result.args))
    return f"\n$ {command}\n{result.stdout[-4000:]}{result.stderr[-4000:]}"


def in_parallel(function, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


class TestCase(unittest.TestCase):
    """Each test has an empty folder, `self.folder`."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="fsmbot-test-")
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def expect(self, status, *arguments, cwd=None):
        """Runs the command and checks its exit status."""
        result = fsmbot(*arguments, cwd=cwd or self.folder)
        self.assertEqual(result.returncode, status, describe(result))
        return result

    def run_json(self, *arguments, cwd=None):
        return json.loads(self.expect(0, "run", "--json", *arguments, cwd=cwd).stdout)


class DataTestCase(TestCase):
    """For tests that read other people's files, which are not part of the project."""

    def setUp(self):
        super().setUp()
        if not DATA.is_dir():
            message = "the reference data is not in ../shared/data"
            if os.environ.get("CI"):
                self.fail(message)
            self.skipTest(message)


def each_test(suite):
    for item in suite:
        yield from each_test(item) if isinstance(item, unittest.TestSuite) else [item]


def is_wanted(test):
    method = getattr(test, test.id().rpartition(".")[2])
    return SEEDS > 1 or not hasattr(method, "is_long")


def run_as_tap(path, part_of_name=""):
    sys.path.insert(0, str(pathlib.Path(path).parent))
    spec = importlib.util.spec_from_file_location(pathlib.Path(path).stem, path)
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    suite = unittest.defaultTestLoader.loadTestsFromModule(module)
    tests = [test for test in each_test(suite) if part_of_name in test.id() and is_wanted(test)]
    print(f"1..{len(tests)}")
    failed = False
    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        unittest.TestSuite([test]).run(result)
        failed = failed or not result.wasSuccessful()
        skip = f" # SKIP {result.skipped[0][1]}" if result.skipped else ""
        print(
            f"{'ok' if result.wasSuccessful() else 'not ok'} {number} - {test.id()}{skip}",
            flush=True,
        )
        for where, text in result.errors + result.failures:
            print(where, text, file=sys.stderr)
    return int(failed)


if __name__ == "__main__":
    sys.exit(run_as_tap(*sys.argv[1:]))
