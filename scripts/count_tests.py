"""usage: count_tests.py LOG

Names each test that failed in a run of `meson test`, and ends with `N passed, N failed`. LOG is the
path of that run's logs, without their suffixes.
"""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree


def has_failed(case: ElementTree.Element) -> bool:
    return case.find("failure") is not None or case.find("error") is not None


def main(log: str) -> int:
    report = Path(f"{log}.junit.xml")
    cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    programs = Path(f"{log}.json").read_text().splitlines() if report.exists() else []
    if not programs:
        print("No test has run.\n0 passed, 1 failed")
        return 1
    failures = [f"{c.get('classname')}: {c.get('name')}" for c in cases if has_failed(c)]
    skipped = sum(case.find("skipped") is not None for case in cases)
    passed = len(cases) - len(failures) - skipped
    # A program can fail, by a crash or a timeout, with none of its cases reported as failed.
    for program in map(json.loads, programs):
        if program["result"] not in ("OK", "SKIP") and "\nnot ok" not in "\n" + program["stdout"]:
            failures.append(f"{program['name']}: {program['result']}")
    for failure in failures:
        print(f"FAILED {failure}")
    if skipped:
        print(f"{skipped} skipped; {log}.txt says why")
    print(f"{passed} passed, {len(failures)} failed")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
