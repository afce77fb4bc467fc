"""What each file of lib/ and tools/ uses, by include and by symbol, against the table of layers in
doc/internals/architecture.md. To list the faults, run:

    PYTHONPATH=tests/support python3 tests/abi/layers.py
"""

import collections
import json
import pathlib
import re
import subprocess

from support import BUILD, ROOT

PRODUCTS = ("lib/libfsmbot.so", "lib/wheelly/libfsmbot-wheelly.so", "tools/")
DECLARATION = re.compile(r"^(?!static|typedef|#|//)\w[^(;{\n]*?\b(\w+)(?:\(|\[\w*\];|;)", re.M)


def read_layers():
    """The row of each folder of lib/."""
    page = (ROOT / "doc/internals/architecture.md").read_text()
    table = page.split("## Layers")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`lib/.*?) \|", table, re.M)
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(.*?)/`", cell)}


def sources():
    return sorted(
        str(path.relative_to(ROOT))
        for top in ("lib", "tools")
        for path in (ROOT / top).rglob("*.[ch]")
    )


def read_includes():
    for file in sources():
        for name in re.findall(r'^#include "(.*)"', (ROOT / file).read_text(), re.M):
            for folder in (folder_of(file), top_of(file), "lib"):
                if (ROOT / folder / name).exists():
                    yield file, f"{folder}/{name}", "#include"
                    break


def read_symbols():
    """The file that defines each symbol, and the symbols that each file needs."""
    objects = {
        entry["output"]: str((BUILD / entry["file"]).resolve().relative_to(ROOT))
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if entry["output"].startswith(PRODUCTS) and entry["file"].startswith("..")
    }
    listing = subprocess.check_output(["nm", "-gAP", *objects], cwd=BUILD, text=True)
    defined, needed = {}, set()
    for output, symbol, kind in re.findall(r"^(.*?): (\S+) (\S)", listing, re.M):
        if kind == "U":
            needed.add((objects[output], symbol))
        elif not symbol.startswith("__"):
            defined[symbol] = objects[output]
    return defined, needed


def read_uses():
    """(user, used, the symbol or "#include") for every use of one file by another."""
    defined, needed = read_symbols()
    calls = [(file, defined[symbol], symbol) for file, symbol in needed if symbol in defined]
    return sorted([*read_includes(), *calls])


def top_of(file):
    return file.split("/")[0]


def layer_of(file):
    return "/".join(file.split("/")[:2])


def folder_of(file):
    return str(pathlib.PurePosixPath(file).parent)


def module_of(file):
    return file[: -len(".c")]


def uses_against_the_layers(uses, layers):
    return [
        (user, used, how)
        for user, used, how in uses
        if top_of(user) == "lib"
        and layer_of(user) != layer_of(used)
        and layers[layer_of(used)] >= layers[layer_of(user)]
    ]


def circles(uses, part_of):
    """Each largest set of parts that all reach one another."""
    edges = collections.defaultdict(set)
    for user, used, _ in uses:
        if part_of(user) != part_of(used):
            edges[part_of(user)].add(part_of(used))

    def reached_from(part):
        reached, waiting = set(), [part]
        while waiting:
            new = edges.get(waiting.pop(), set()) - reached
            reached |= new
            waiting += new
        return reached

    reach = {part: reached_from(part) for part in edges}
    groups = {frozenset(b for b in reach[a] if a in reach.get(b, ())) for a in reach}
    return sorted(sorted(group) for group in groups if group)


def foreign_declarations(defined):
    """The symbols that a header declares at its top level, and another folder defines."""
    for header in (file for file in sources() if file.endswith(".h")):
        text = (ROOT / header).read_text()
        for name in DECLARATION.findall(text):
            if name in defined and folder_of(defined[name]) != folder_of(header):
                yield header, defined[name], name


def private_uses_by_the_command(uses):
    """The command may use lib/base/. Its emulator shares the Wheelly driver's sockets."""
    return [
        (user, used, how)
        for user, used, how in uses
        if (top_of(user), top_of(used)) == ("tools", "lib")
        and not how.startswith("fsmbot_")
        and layer_of(used) != "lib/base"
        and (layer_of(user), layer_of(used)) != ("tools/emulate", "lib/wheelly")
    ]


if __name__ == "__main__":
    found = read_uses()
    for title, faults in [
        ("against the layers", uses_against_the_layers(found, read_layers())),
        ("circle of folders", circles(found, folder_of)),
        ("circle of modules", circles(found, module_of)),
        ("declared in another folder", foreign_declarations(read_symbols()[0])),
        ("private to the library", private_uses_by_the_command(found)),
    ]:
        for fault in faults:
            print(f"{title}:", *fault)
