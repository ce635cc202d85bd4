"""How sharp `cperf ab` is, beside ten runs of each side and a U test. $TRIES sets the tries."""

import json
import math
import os
import pathlib
import statistics
import tempfile

from neighbours import busy_neighbours
from support import BUILD, build, cperf, results, target

TRIES = int(os.environ.get("TRIES", 20))
SIDES = build("sides.c")
CHAIN = ["-bench", "Chain", SIDES]
VARINTS = ["-bench", "Varints/=2000$//loop", BUILD / "libexec/cperf/decoders"]


def paired(*flags):
    text = cperf(
        "ab", "-counters", "none", "-format", "json", "-new-env", "SIDE=new", *flags
    ).stdout
    unit = json.loads(text)["benchmarks"][0]["units"]["ns/op"]
    return 100 * unit["change"], unit["significant"]


def usual(*flags):
    with tempfile.TemporaryDirectory() as scratch:
        paths = [pathlib.Path(scratch, name) for name in ("old", "new")]
        for path in paths:
            words = ["-counters", "none", "-count", 10, "-benchtime", "120ms", *flags]
            path.write_text(cperf("run", *words).stdout)
        table = cperf("compare", "-format", "csv", "-filter", ".unit:ns/op", *paths).stdout
    row = table.splitlines()[-2].split(",")
    return 100 * (float(row[3]) / float(row[1]) - 1), row[5] != "~"


def tries(label, measure, *flags, truth=0, count=TRIES):
    """Gives the rms error in points, and the percentage of tries that were called different."""
    outcomes = [measure(*flags) for _ in range(count)]
    rms = math.sqrt(sum((change - truth) ** 2 for change, _ in outcomes) / count)
    flagged = sum(significant for _, significant in outcomes)
    print(f"{label}: rms error {rms:.2f}%, different in {flagged} of {count}", flush=True)
    return rms, 100 * flagged / count


def sharpness(setting):
    rms, alarms = tries(f"{setting}, no change, ab", paired, *CHAIN)
    usual_rms, _ = tries(f"{setting}, no change, the usual way", usual, *CHAIN, count=TRIES // 2)
    _, found = tries(
        f"{setting}, 1% slower, ab", paired, "-new-env", "LENGTH=1010", *CHAIN, truth=1
    )
    target(f"{setting}: rms error", rms, at_most=0.1, unit="%")
    target(f"{setting}: false alarms", alarms, at_most=5, unit="%")
    target(f"{setting}: 1% found", found, at_least=90, unit="%")
    for name, measure in (("ab", paired), ("the usual way", usual)):
        tries(f"{setting}, varints, no change, {name}", measure, *VARINTS, count=TRIES // 4)
    return usual_rms / rms


sharpness("quiet")
with busy_neighbours():
    target("busy: the usual way's rms error to ab's", sharpness("busy"), at_least=20)
    naps = ["-new-env", "NAPS=1", "-bench", "Naps", SIDES]
    tries("busy, one side sleeps for a moment", paired, *naps, count=1)

precise = ["-precision", "0.1%", "-max-time", "20s", "-new-env", "LENGTH=1003", *CHAIN]
_, found = tries("0.3% slower, -precision 0.1%", paired, *precise, truth=0.3, count=TRIES // 4)
target("0.3% found with -precision", found, at_least=90, unit="%")

for label, truth, name, variables in [
    ("a rare cost, a quarter of the rest", 25, "Rare", ["EVERY=42000", "EXTRA=10500"]),
    ("a rare cost, four times the rest", 400, "Rare", ["EVERY=12000", "EXTRA=48000"]),
    ("a cost on a timer, a quarter of the rest", 25, "Timer", ["BUSY=20000"]),
    ("the same, seen every 5,000 ops", 25, "Timer", ["BUSY=20000", "POLL=5000"]),
    ("an op of 200 ms, 10% slower", 10, "Slow", ["LENGTH=1100"]),
    ("parallel, 10% slower", 10, "Parallel", ["LENGTH=1100"]),
]:
    flags = [word for variable in variables for word in ("-new-env", variable)]
    tries(label, paired, *flags, "-bench", name, SIDES, truth=truth, count=1)


def walk_alone(kib):
    flags = ["-counters", "none", "-bench", "Walk", "-benchtime", "100ms", SIDES]
    return results(cperf("run", *flags, env={"KIB": kib}).stdout)[0].values["ns/op"]


alone = statistics.geometric_mean(walk_alone(384) / walk_alone(128) for _ in range(30))
walk = ["-count", 30, "-bench", "Walk", "-old-env", "KIB=128", "-new-env", "KIB=384", SIDES]
print(f"data in L2: {paired(*walk)[0]:+.1f}% in turns, {100 * (alone - 1):+.1f}% run alone")
