"""Checks that includes point one way: the folders' rules, and no cycle among headers."""

import graphlib
import pathlib
import re
import sys

LOWER = ["base/", "benchfmt/", "counters/", "pprof/"]
# What the supervisor and its workers share.
PROTOCOL = [f"runner/worker/{name}.h" for name in ("protocol", "arch", "*_log", "preload/redirect")]

# What a folder's files may include beside their own. The longest folder that fits applies.
ALLOWED = {
    "base/": [],
    "benchfmt/": ["base/"],
    "counters/": ["base/"],
    "pprof/": ["base/", "counters/"],
    "runner/": [*LOWER, *PROTOCOL],
    "runner/worker/": ["base/clock.h", "cperf.h"],
    "analysis/": ["base/", "benchfmt/", "pprof/"],
    "cli/": [*LOWER, "runner/", "analysis/", *PROTOCOL],
    "fixtures/": [],
    "decoders/": ["fixtures/", "cperf.h"],
}


def folder_of(path: str) -> str:
    return max((folder for folder in ALLOWED if path.startswith(folder)), key=len, default="")


def is_allowed(source: str, header: str) -> bool:
    own = folder_of(source)
    return any(
        folder_of(header) == rule or pathlib.PurePath(header).match(rule)
        for rule in [own, *ALLOWED[own]]
    )


def main() -> int:
    sources = {str(path) for folder in ALLOWED for path in pathlib.Path(folder).rglob("*.[ch]")}
    includes = {
        source: re.findall(r'^#include "(.+)"', pathlib.Path(source).read_text(), re.MULTILINE)
        for source in sorted(sources)
    }
    problems = [
        f"{source}: may not include {header}"
        for source, headers in includes.items()
        for header in headers
        if not is_allowed(source, header)
    ]
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as cycle:
        problems.append("includes form a cycle: " + " <- ".join(cycle.args[1]))
    for problem in problems:
        print(problem, file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
