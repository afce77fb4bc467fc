"""Writes, and checks a build against, the record of the released interface in tests/abi/.

    python3 scripts/abi.py check BUILD     # after each change
    python3 scripts/abi.py release BUILD   # at a release, once `check` passes

BUILD is an x86-64 build with debug information. Releasing only ever adds to the record.
"""

import argparse
import contextlib
import pathlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

ROOT = pathlib.Path(__file__).resolve().parents[1]
HEADERS = ROOT / "include" / "fsmbot"
RECORD = ROOT / "tests" / "abi"
LIBRARIES = {"libfsmbot": "lib", "libfsmbot-wheelly": "lib/wheelly"}

LAYOUT_HEAD = """// The released layouts and constants, on 64-bit Unix. scripts/abi.py writes it.
#include "layout.h"

"""


@dataclass
class Struct:
    name: str
    members: list[str]
    may_grow: bool


def member_names(body: str) -> list[str]:
    body = re.sub(r"\b(union|struct) \{.*?\}", "int", body, flags=re.S)
    names = []
    for declaration in filter(str.strip, body.split(";")):
        pointer = re.search(r"\(\*(\w+)\)\(", declaration)
        plain = re.findall(r"(\w+)(?:\[[^]]*\])*\s*(?:,|$)", declaration.strip())
        names += [pointer[1]] if pointer else plain
    return names


def read_headers(folder: pathlib.Path) -> tuple[list[Struct], list[str]]:
    """The public structs, and the names of the integer constants."""
    structs, constants = [], []
    for header in sorted(folder.glob("*.h")):
        text = header.read_text()
        pattern = r"(/\*\*(?:(?!\*/).)*\*/\s*)?typedef struct (\w+) \{(.*?)\} \2;"
        for comment, name, body in re.findall(pattern, text, flags=re.S):
            members = member_names(re.sub(r"/\*.*?\*/", "", body, flags=re.S))
            is_appended_to = re.search(r"may[\s*]+append", comment) is not None
            structs.append(Struct(name, members, members[0] == "size" or is_appended_to))
        code = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
        constants += re.findall(r"(?:#define |[{,]\s*)(FSMBOT_\w+) (?:= )?-?\d+\b(?![.e])", code)
    return structs, [name for name in dict.fromkeys(constants) if "_VERSION_" not in name]


def measure_layout(folder: pathlib.Path) -> list[str]:
    """A line of layout.c for each struct, member and constant of today's headers."""
    structs, constants = read_headers(folder)
    shown: list[tuple[str, str]] = []
    for struct in structs:
        name = struct.name
        shown.append(
            (f"{'GROWS' if struct.may_grow else 'FIXED'}({name}, %zu);", f"sizeof({name})")
        )
        for member in struct.members:
            values = f"offsetof({name}, {member}), SIZE_OF({name}, {member})"
            shown.append((f"MEMBER({name}, {member}, %zu, %zu);", values))
    shown += [(f"CONSTANT({name}, %lld);", f"(long long){name}") for name in constants]
    calls = "".join(f'printf("{line}\\n", {values});\n' for line, values in shown)
    source = f'#include "layout.h"\n#include <stdio.h>\nint main(void) {{\n{calls}}}\n'
    with tempfile.TemporaryDirectory() as scratch:
        probe = f"{scratch}/probe"
        command = ["cc", "-xc", "-", f"-I{folder.parent}", f"-I{RECORD}", "-o", probe]
        subprocess.run(command, input=source, text=True, check=True)
        return subprocess.check_output([probe], text=True).splitlines()


def layout_faults(folder: pathlib.Path) -> list[str]:
    """What the static assertions cannot see: a new member in the padding of a released struct."""
    released = (RECORD / "layout.c").read_text()
    compiled = subprocess.run(
        ["cc", "-fsyntax-only", f"-I{folder.parent}", RECORD / "layout.c"],
        capture_output=True,
        text=True,
        check=False,
    )
    faults = re.findall(r"error: .*", compiled.stderr)
    sizes = dict(re.findall(r"(?:GROWS|FIXED)\((\w+), (\d+)\)", released))
    for line in [] if faults else measure_layout(folder):
        new = re.fullmatch(r"MEMBER\((\w+), (\w+), (\d+), \d+\);", line)
        if new and line not in released and int(new[3]) < int(sizes.get(new[1], 0)):
            faults.append(f"{new[1]}.{new[2]} lies in bytes that earlier hosts leave undefined")
    return faults


@contextlib.contextmanager
def public_only() -> Iterator[list[str]]:
    """Options that hide the insides of handles. libabigail's own way goes by the names of
    headers, and those of lib/ repeat the public ones."""
    text = "".join(header.read_text() for header in HEADERS.glob("*.h"))
    opaque = set(re.findall(r"struct (fsmbot_\w+) [^{]", text))
    with tempfile.NamedTemporaryFile("w") as file:
        names = "|".join(sorted(opaque - {each.name for each in read_headers(HEADERS)[0]}))
        file.write(f"[suppress_type]\n name_regexp = ^(fsb_.*|{names})$\n drop = yes\n")
        file.flush()
        yield ["--suppressions", file.name]


def library_faults(library: pathlib.Path, record: pathlib.Path) -> list[str]:
    with public_only() as hiding:
        result = subprocess.run(
            ["abidiff", "--no-added-syms", "--fail-no-debug-info", *hiding]
            + ["--suppressions", str(RECORD / "growth.abignore"), str(record), str(library)],
            capture_output=True,
            text=True,
            check=False,
        )
    return [result.stdout + result.stderr] if result.returncode else []


def describe_library(library: pathlib.Path, record: pathlib.Path) -> None:
    with public_only() as hiding:
        subprocess.run(
            ["abidw", *hiding, "--drop-undefined-syms", "--exported-interfaces-only"]
            + ["--no-elf-needed", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs"]
            + ["--no-parameter-names", "--type-id-style", "hash"]
            + ["--out-file", str(record), str(library)],
            check=True,
        )
    # The sources' paths would name the machine that made the record.
    record.write_text(re.sub(r" path='[^']*?(lib/[^']*)'", r" path='\1'", record.read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("verb", choices=["check", "release"])
    parser.add_argument("build", type=pathlib.Path)
    arguments = parser.parse_args()
    pairs = [
        (arguments.build / folder / f"{name}.so", RECORD / f"{name}.abi")
        for name, folder in LIBRARIES.items()
    ]
    faults = layout_faults(HEADERS) + [fault for pair in pairs for fault in library_faults(*pair)]
    if faults:
        print("\n".join(faults), file=sys.stderr)
    elif arguments.verb == "release":
        (RECORD / "layout.c").write_text(LAYOUT_HEAD + "\n".join(measure_layout(HEADERS)) + "\n")
        for pair in pairs:
            describe_library(*pair)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
