"""`cperf ab -cmd` beside hyperfine, on a machine that this script keeps busy.

TRIES=N sets the tries of each kind, and HYPERFINE=0 leaves hyperfine out.
"""

import json
import math
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

from support import cperf, results, run, target

TRIES = int(os.environ.get("TRIES", 20))
WITH_HYPERFINE = os.environ.get("HYPERFINE") != "0"
# Works and rests in uneven spells, as other jobs on a shared machine do.
NEIGHBOUR = """import random, time
while True:
    end = time.monotonic() + random.uniform(0.05, 1.5)
    while time.monotonic() < end:
        pass
    time.sleep(random.uniform(0.05, 1))
"""


def ours(old, new):
    """The sign of a significant change, or 0; and the seconds that it took."""
    start = time.monotonic()
    report = json.loads(cperf("ab", "-format", "json", "-cmd", old, "-cmd", new).stdout)
    unit = report["benchmarks"][0]["units"]["ns/op"]
    return unit["significant"] * math.copysign(1, unit["change"]), time.monotonic() - start


def hyperfine(old, new):
    """Its default runs, put to Welch's test at the same level of 1%: it has no verdict itself."""
    start = time.monotonic()
    with tempfile.NamedTemporaryFile("r") as report:
        run("hyperfine", "-N", "-w", 1, "--export-json", report.name, old, new)
        a, b = json.load(report)["results"]
    error = math.sqrt(sum(side["stddev"] ** 2 / len(side["times"]) for side in (a, b)))
    rise = b["mean"] - a["mean"]
    return (abs(rise) > 2.7 * error) * math.copysign(1, rise), time.monotonic() - start


def summing(folder, size, times):
    """Both commands read one file, as two files' places in memory can differ by 2% themselves."""
    path = pathlib.Path(folder, str(size))
    path.write_bytes(os.urandom(size))
    return "md5sum" + f" {path}" * times


def cpu_ns(command):
    lines = results(cperf("exec", "-quiet", "-count", 9, "--", *command.split()).stdout)
    return statistics.median(line.values["user-ns/op"] + line.values["sys-ns/op"] for line in lines)


def measure(folder):
    """The slower command reads the file once more, which is 2% of the whole, start-up included."""
    start_ns = cpu_ns(summing(folder, 0, 1))
    size = round(500_000 * 50e6 / (cpu_ns(summing(folder, 500_000, 50)) - start_ns))
    times = round((50e6 - start_ns) / 1e6)
    same, slower = summing(folder, size, times), summing(folder, size, times + 1)
    for tool in (ours, hyperfine) if WITH_HYPERFINE else (ours,):
        alarms = sum(tool(same, same)[0] != 0 for _ in range(TRIES))
        tries = [tool(same, slower) for _ in range(TRIES)]
        found, longest = sum(sign > 0 for sign, _ in tries), max(seconds for _, seconds in tries)
        if tool is ours:
            target(f"-cmd: false alarms in {TRIES}", alarms, at_most=math.ceil(TRIES / 20))
            target(
                f"-cmd: a true 2% found, of {TRIES}", found, at_least=TRIES - math.ceil(TRIES / 20)
            )
            target("-cmd: the longest of those", longest, at_most=20, unit=" s")
        else:
            print(
                f"       hyperfine: {alarms} false alarms, {found} found, at most {longest:.1f} s"
            )


def main():
    neighbours = [
        subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) for _ in os.sched_getaffinity(0)
    ]
    try:
        with tempfile.TemporaryDirectory() as folder:
            measure(folder)
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()


if __name__ == "__main__":
    main()
