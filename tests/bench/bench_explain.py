"""Scores `cperf explain` on the first row of each case, and times what it adds to `cperf ab`.

With arguments, it runs only the sets "own" and "blind", or cases by the stems of their files.
"""

import statistics
import sys
import time

import explain_cases
import support

PACE = explain_cases.TIMED
SETS = {"own": explain_cases.DIRECTORY, "blind": explain_cases.DIRECTORY / "blind"}
EXPLAIN_SECONDS = {}


def score(row):
    """Whether the first finding is right, and whether it names a cause that is not there."""
    start = time.monotonic()
    benchmark = explain_cases.explain(*PACE, "-cc", row.old, "-cc", row.new, row.path)
    EXPLAIN_SECONDS[row] = time.monotonic() - start
    found = explain_cases.first_finding(benchmark, "factor=" in row.expected)
    right = explain_cases.is_right(benchmark, row)
    if not right:
        change = benchmark["units"]["ns/op"]["change"]
        print(f"       {row.path.name}, {row.old} | {row.new}: {found}, not {row.expected}", end="")
        print(f" (time {change:+.0%})", flush=True)
    same_cause = found.split()[:2] == row.expected.split()[:2]
    silent = found == "none" or (found.startswith("changed") and row.expected != "none")
    return right, not same_cause and not silent


def ab_seconds(row):
    start = time.monotonic()
    support.cperf("ab", *PACE, "-cc", row.old, "-cc", row.new, row.path)
    return time.monotonic() - start


def main():
    # The first run on a machine also probes the core.
    explain_cases.explain(*explain_cases.QUICK, explain_cases.DIRECTORY / "sum.c")
    rows = []
    for name, directory in SETS.items():
        firsts = {}
        for row in explain_cases.rows(directory):
            firsts.setdefault(row.path.stem, row)
        wanted = set(sys.argv[1:] or SETS)
        own = [row for stem, row in firsts.items() if {stem, name} & wanted]
        scores = [score(row) for row in own]
        rows += own
        if scores:
            right, false = (100 * statistics.mean(column) for column in zip(*scores, strict=True))
            label = f"{len(own)} {name} cases"
            support.target(f"{label}: right first finding", right, at_least=90, unit="%")
            support.target(f"{label}: false first finding", false, at_most=1, unit="%")
    if not sys.argv[1:]:
        support.target("cases in the corpus", len(rows), at_least=80)
    added = [EXPLAIN_SECONDS[row] - ab_seconds(row) for row in rows[::10]]
    print(f"       explain adds {statistics.median(added):.2f} s to ab at the median")
    support.target("the most that explain adds to ab", max(added), at_most=3, unit=" s")


main()
