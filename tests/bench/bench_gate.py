"""A 2% gate over 200 benchmarks on a busy machine: its time, and how often it is wrong.

$TRIES sets the tries of each rate; the 20 that the targets need take about two hours.
"""

import json
import math
import os
import resource
import shutil
import tempfile
import time

from neighbours import busy_neighbours
from support import PROGRAMS, build, cperf, target

TRIES = int(os.environ.get("TRIES", 20))
CC = "gcc -O2 -fno-toplevel-reorder"
PADS = (16, 32, 48)
BENCHMARKS_OF_A_KIND = 10


def linked(change, source="suite.c"):
    return ["-cc", CC, "-cc", f"{CC} {change}", PROGRAMS / "verdicts" / source]


def prebuilt(change):
    return [build("verdicts/suite.c", cc=f"{CC} {flag}", link=["-lm"]) for flag in ("", change)]


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def gate(label, sides):
    """Gives the names that failed, and the seconds that it took."""
    start, cpu = time.monotonic(), cpu_seconds()
    flags = ["-format", "json", "-fail-above", "ns/op=2%"]
    report = json.loads(cperf("ab", *flags, *sides, status=None, timeout=3600).stdout)
    seconds = time.monotonic() - start
    failed = [line.split(":")[0] for line in report["gate"]["failures"]]
    same, moved = (sum(one[key] for one in report["benchmarks"]) for key in ("same_code", "moved"))
    print(
        f"{label}: {seconds:.0f} s, {cpu_seconds() - cpu:.0f} s of CPU; {same} the same code, "
        f"{moved} moved, {len(report['gate']['doubts'])} undecided; failed: {failed}",
        flush=True,
    )
    return failed, seconds


def speed():
    _, ten = gate("ten changed, linked by cperf", linked("-DCHANGED=1"))
    target("ten changed, linked by cperf", ten, at_most=90, unit=" s")
    _, seconds = gate("ten changed, prebuilt", prebuilt("-DCHANGED=1"))
    target("ten changed, prebuilt", seconds, at_most=90, unit=" s")
    _, seconds = gate("the ten alone", ["-bench", "Fnv", *linked("-DCHANGED=1")])
    target("each further changed one", seconds / BENCHMARKS_OF_A_KIND, at_most=3, unit=" s")


def rate(label, sides_for, expected):
    right = [gate(label, sides_for(PADS[i % 3]))[0] == expected for i in range(TRIES)]
    target(f"{label}: wrong in {TRIES} runs", 100 - 100 * sum(right) / TRIES, at_most=5, unit="%")


def layout():
    units = []
    for i in range(TRIES):
        sides = linked(f"-DPAD={PADS[i % 3]}", "moved_code.c")
        report = json.loads(cperf("ab", "-format", "json", *sides).stdout)
        units += [one["units"]["ns/op"] for one in report["benchmarks"]]
    rms = 100 * math.sqrt(sum(unit["change"] ** 2 for unit in units) / len(units))
    target(f"padding: rms of {len(units)} estimates", rms, at_most=2, unit="%")
    # At a true rate of alpha, chance alone passes this one time in 20.
    allowed = 0.01 * len(units) + 1.65 * math.sqrt(0.01 * len(units))
    target("padding: significant", sum(unit["significant"] for unit in units), at_most=allowed)


with busy_neighbours(), tempfile.TemporaryDirectory() as scratch:
    original = prebuilt("")[0]
    copy = shutil.copy(original, scratch)
    speed()
    rate("equal builds", lambda _: [original, copy], [])
    rate("padding, linked by cperf", lambda pad: linked(f"-DPAD={pad}"), [])
    rate("padding, prebuilt", lambda pad: prebuilt(f"-DPAD={pad}"), [])
    rate("one 5% slower", lambda _: linked("-DSLOWER=1"), ["Chain/n=1024"])
    layout()
