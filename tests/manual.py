"""Reads what cperf says about itself: its -help, and the code blocks of its manual."""

import collections
import functools
import re

from support import ROOT, cperf

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)

Block = collections.namedtuple("Block", "language text before after")


def blocks(page):
    """A page's fenced blocks, each with the prose on either side of it."""
    parts = FENCE.split(page.read_text())
    return [
        Block(parts[i], parts[i + 1], parts[i - 1], parts[i + 2]) for i in range(1, len(parts), 3)
    ]


def example(name, language, having=""):
    """The text of the one such block in docs/NAME.md."""
    found = blocks(ROOT / "docs" / f"{name}.md")
    (text,) = [block.text for block in found if block.language == language and having in block.text]
    return text


@functools.cache
def help_part(command, title):
    """The lines under one title of a command's -help."""
    part = re.search(rf"^{title}.*:\n((?:  .*\n)*)", cperf(command, "-help").stdout, re.MULTILINE)
    return [line[2:] for line in part[1].splitlines()] if part else []


def commands():
    return [line.split()[0] for line in help_part("help", "Commands")]


def flags(command):
    """Whether each of a command's flags takes a value, by its name with the dash."""
    rows = [line.split(" ") for line in help_part(command, "Flags") if line.startswith("-")]
    return {row[0]: bool(row[1]) for row in rows}
