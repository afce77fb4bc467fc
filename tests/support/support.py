"""What the tests of the command share. Run as a script, it runs one test file and prints TAP."""

import importlib.util
import json
import os
import pathlib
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

# A sanitized build is many times slower, so its sweeps take a few of the seeds.
IS_SLOW_BUILD = os.environ.get("FSMBOT_SLOW_BUILD") == "true"

# CI has not the time for every seed of the longest sweeps. Their thresholds stay the same.
HAS_SHORT_SWEEPS = bool(os.environ.get("FSMBOT_SHORT_SWEEPS"))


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
        self.assertEqual(result.returncode, status, f"{arguments}\n{result.stderr}")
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


def run_as_tap(path, part_of_name=""):
    sys.path.insert(0, str(pathlib.Path(path).parent))
    spec = importlib.util.spec_from_file_location(pathlib.Path(path).stem, path)
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    suite = unittest.defaultTestLoader.loadTestsFromModule(module)
    tests = [test for test in each_test(suite) if part_of_name in test.id()]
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
