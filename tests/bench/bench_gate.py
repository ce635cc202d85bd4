"""A 2% gate over 200 benchmarks on a busy machine: its time, and how often it is wrong.

$TRIES sets the tries of each rate. Each takes about five minutes, and the targets need 20.
$PARTS names the parts to run, such as "speed layout". $BENCH narrows the suite, for a quick trial.
"""

import json
import math
import os
import resource
import shutil
import sys
import tempfile
import time

from neighbours import busy_neighbours
from support import PROGRAMS, build, cperf, target

TRIES = int(os.environ.get("TRIES", 20))
BENCH = os.environ.get("BENCH", ".")
CC = "gcc -O2 -fno-toplevel-reorder"
PADS = (16, 32, 48)


def linked(change, source="suite.c"):
    return ["-cc", CC, "-cc", f"{CC} {change}", PROGRAMS / "verdicts" / source]


def prebuilt(change):
    return [build("verdicts/suite.c", cc=f"{CC} {flag}", link=["-lm"]) for flag in ("", change)]


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def gate(label, sides, bench=BENCH):
    """Gives the names that failed, and the seconds that it took in all and for each benchmark."""
    start, cpu = time.monotonic(), cpu_seconds()
    flags = ["-format", "json", "-fail-above", "ns/op=2%", "-bench", bench]
    report = json.loads(cperf("ab", *flags, *sides, status=None, timeout=3600).stdout)
    seconds = time.monotonic() - start
    failed = [line.split(":")[0] for line in report["gate"]["failures"]]
    same, moved = (sum(one[key] for one in report["benchmarks"]) for key in ("same_code", "moved"))
    print(
        f"{label}: {seconds:.0f} s, {cpu_seconds() - cpu:.0f} s of CPU; {same} the same code, "
        f"{moved} moved, {len(report['gate']['doubts'])} undecided; failed: {failed}",
        flush=True,
    )
    return failed, seconds, seconds / len(report["benchmarks"])


def speed():
    """A change also moves the code behind it, so these have padding too."""
    for way, sides in (("linked by cperf", linked), ("prebuilt", prebuilt)):
        label = f"ten changed, {way}"
        target(label, gate(label, sides("-DCHANGED=1 -DPAD=16"))[1], at_most=90, unit=" s")
    each = gate("the ten alone", linked("-DCHANGED=1"), f"Fnv/{BENCH.partition('/')[2]}")[2]
    target("each further changed one", each, at_most=3, unit=" s")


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


def equal():
    with tempfile.TemporaryDirectory() as scratch:
        original = prebuilt("")[0]
        sides = [original, shutil.copy(original, scratch)]
        rate("equal builds", lambda _: sides, [])


def padding():
    rate("padding, linked by cperf", lambda pad: linked(f"-DPAD={pad}"), [])
    rate("padding, prebuilt", lambda pad: prebuilt(f"-DPAD={pad}"), [])


def changed():
    rate("ten changed and padding", lambda pad: linked(f"-DCHANGED=1 -DPAD={pad}"), [])


def slower():
    rate("one 5% slower", lambda _: linked("-DSLOWER=1"), ["Chain/n=1024"])


def precision():
    """bench_ab.py has more on this."""
    words = ["-format", "json", "-new-env", "LENGTH=1010", "-bench", "Chain", build("sides.c")]
    reports = [json.loads(cperf("ab", *words).stdout) for _ in range(3 * TRIES)]
    units = [report["benchmarks"][0]["units"]["ns/op"] for report in reports]
    rms = 100 * math.sqrt(sum((unit["change"] - 0.01) ** 2 for unit in units) / len(units))
    found = 100 * sum(unit["significant"] for unit in units) / len(units)
    target(f"1% slower: rms error in {len(units)} runs", rms, at_most=0.1, unit="%")
    target("1% slower: found", found, at_least=90, unit="%")


PARTS = {
    part.__name__: part for part in (speed, precision, layout, equal, slower, padding, changed)
}
names = os.environ.get("PARTS", " ".join(PARTS)).split()
if not PARTS.keys() >= set(names):
    sys.exit(f"$PARTS takes: {' '.join(PARTS)}")
with busy_neighbours():
    for name in names:
        PARTS[name]()
