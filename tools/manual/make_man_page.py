"""Prints the man page of the fsmbot named, which it makes from the commands' --help."""

import re
import subprocess
import sys
from collections.abc import Iterator

ITEM = re.compile(r" {2,6}(\S.*?)(?: {2,}(.*))?")


def ask(*command: str) -> list[str]:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def escape(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + escaped if escaped.startswith(".") else escaped


def convert(lines: list[str]) -> Iterator[str]:
    """Help is lines of usage, paragraphs, and lists whose items have a term and a meaning."""
    in_paragraph = False
    for line, following in zip(lines, lines[1:] + [""]):
        text = line.removeprefix("usage:").strip()
        item = ITEM.fullmatch(line)
        if line.startswith(("usage:", "       fsmbot ")):
            yield from (".PP", rf"\fB{escape(text)}\fR")
        elif item:
            yield from (".TP", rf"\fB{escape(item[1])}\fR")
            yield from [escape(item[2])] if item[2] else []
        elif line.startswith(" "):
            # A table inside a meaning keeps its rows.
            yield from [".br"] if "  " in text else []
            yield escape(text)
        elif line:
            is_heading = not in_paragraph and ITEM.fullmatch(following)
            yield from [] if in_paragraph else [".PP"]
            yield rf"\fI{escape(text)}\fR" if is_heading else escape(text)
        in_paragraph = bool(line) and not line.startswith((" ", "usage:"))


def page(program: str, data_folder: str) -> Iterator[str]:
    overview = ask(program, "--help")
    yield f'.TH FSMBOT 1 "" "{ask(program, "--version")[0]}" "User Commands"'
    yield from (".nh", ".ad l", ".SH NAME", r"fsmbot \- check, run and test robot behaviours")
    yield ".SH SYNOPSIS"
    spaced = [re.sub(r"^(  \S+) ", r"\1  ", line) for line in overview]
    yield from list(convert(spaced))[1:]
    yield ".SH COMMANDS"
    for name in (line.split()[0] for line in overview if line.startswith("  ")):
        yield f".SS {escape(name)}"
        yield from list(convert(ask(program, name, "--help")))[1:]
    examples = escape(f"{data_folder}/fsmbot/examples")
    yield from (".SH EXAMPLES", "A simulated robot maps a room and finds a label:", ".IP")
    yield rf"fsmbot run \-c {examples}/executor.yml \-t 600 \-\-plot hunt.svg"
    yield from (".SH SEE ALSO", f"The manual, in {escape(data_folder)}/doc/libfsmbot.")


if __name__ == "__main__":
    print("\n".join(page(*sys.argv[1:])))
