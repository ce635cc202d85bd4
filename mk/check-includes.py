"""Checks the layout: what each folder may include, no cycles, and one struct for each tag."""

import collections
import graphlib
import pathlib
import re
import sys
from collections.abc import Callable, Iterator

BELOW_ANALYSIS = ["base", "benchfmt", "stats", "counters", "pprof"]
# What the supervisor and its workers share.
PROTOCOL = [f"harness/{name}.h" for name in ("protocol", "arch", "*_log", "gbench/flags")]

# The folders and headers that a folder's files may include beside their own.
ALLOWED = {
    "base": [],
    "benchfmt": ["base"],
    "stats": ["base"],
    "counters": ["base"],
    "pprof": ["base", "counters"],
    "harness": ["base/clock.h", "cperf.h"],
    "analysis": BELOW_ANALYSIS,
    "runner": [*BELOW_ANALYSIS, "analysis", *PROTOCOL],
    "report": [*BELOW_ANALYSIS, "analysis"],
    "cli": [*BELOW_ANALYSIS, "analysis", "runner", "report", *PROTOCOL],
    "fixtures": [],
    "decoders": ["fixtures", "cperf.h"],
}
# These are linked into other programs than cperf, so their tags cannot clash with its own.
SEPARATE_PROGRAMS = {"fixtures", "decoders"}

Includes = dict[pathlib.Path, list[pathlib.Path]]


def forbidden_includes(includes: Includes) -> Iterator[str]:
    for source, headers in includes.items():
        rules = [source.parts[0], *ALLOWED[source.parts[0]]]
        for header in headers:
            if not any(header.parts[0] == rule or header.match(rule) for rule in rules):
                yield f"{source}: may not include {header}"


def cycles(
    includes: Includes, what: str, part_of: Callable[[pathlib.Path], object]
) -> Iterator[str]:
    graph = collections.defaultdict(set)
    for source, headers in includes.items():
        graph[part_of(source)].update({part_of(header) for header in headers} - {part_of(source)})
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as cycle:
        yield f"{what} form a cycle: " + " <- ".join(map(str, cycle.args[1]))


def repeated_tags(texts: dict[pathlib.Path, str]) -> Iterator[str]:
    places = collections.defaultdict(list)
    for source, text in texts.items():
        if source.parts[0] not in SEPARATE_PROGRAMS:
            for tag in re.findall(r"\b(?:struct|union|enum) (\w+) \{", text):
                places[tag].append(str(source))
    for tag, sources in places.items():
        if len(sources) > 1:
            yield f"the tag {tag} is defined more than once: {', '.join(sources)}"


def main() -> int:
    sources = sorted(path for folder in ALLOWED for path in pathlib.Path(folder).rglob("*.[ch]"))
    texts = {source: source.read_text() for source in sources}
    includes = {
        source: list(map(pathlib.Path, re.findall(r'^#include "(.+)"', text, re.MULTILINE)))
        for source, text in texts.items()
    }
    problems = [
        *forbidden_includes(includes),
        *cycles(includes, "modules", lambda path: path.with_suffix("")),
        *cycles(includes, "folders", lambda path: path.parent),
        *repeated_tags(texts),
    ]
    for problem in problems:
        print(problem, file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
