"""As much of Markdown as the manual uses."""

import re
from typing import NamedTuple

from support import ROOT

README = ROOT / "README.md"
PAGES = sorted((ROOT / "doc").rglob("*.md"))

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    text: str
    lead: str  # The prose between the block before and this one.


def blocks(page):
    parts = FENCE.split(page.read_text())
    return [Block(*parts[i + 1 : i + 3], parts[i].strip()) for i in range(0, len(parts) - 1, 3)]


def prose(page):
    return FENCE.sub("", page.read_text())


def links(text):
    """The targets of links and images."""
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", text))


def anchors(page):
    """Those that GitHub gives the headings."""
    found = []
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        words = re.sub(r"\]\(.*?\)", "", heading).lower()
        anchor = base = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{base}-{repeats}"
        found.append(anchor)
    return found
