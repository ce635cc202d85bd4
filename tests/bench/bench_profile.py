"""What sampling costs: the slowdown, the wait for the profile, and the supervisor's memory."""

import pathlib
import statistics
import subprocess
import tempfile
import time

import pprof_file
from support import CPERF, build, cperf, results, run, target

PAIRS = 25
SPLIT = ["run", "-counters", "none", "-bench", "Split"]


def slowdown(binary, path):
    def ns_per_op(*flags):
        done = cperf(*SPLIT, "-benchtime", "500ms", *flags, binary)
        return results(done.stdout)[0].values["ns/op"]

    ratios = [ns_per_op("-cpuprofile", path) / ns_per_op() for _ in range(PAIRS)]
    percent = 100 * (statistics.median(ratios) - 1)
    target("profile: slowdown by sampling at 1 kHz", percent, at_most=3, unit="%")


def long_run(binary, path, benchtime):
    """The seconds that it took beyond its timed part, and the supervisor's peak bytes."""
    words = [CPERF, *SPLIT, "-benchtime", benchtime, "-cpuprofile", path, binary]
    start = time.monotonic()
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        status, peak = pathlib.Path(f"/proc/{process.pid}/status"), 0
        while process.poll() is None:
            rows = [row.split() for row in status.read_text().splitlines()]
            peak = max([peak] + [int(row[1]) * 1024 for row in rows if row[0] == "RssAnon:"])
            time.sleep(0.005)
        elapsed = time.monotonic() - start
        line = results(process.stdout.read())[0]
    return elapsed - line.iterations * line.values["ns/op"] / 1e9, peak


def perf_report_seconds(binary, data):
    workload = [CPERF, *SPLIT, "-benchtime", "10s", binary]
    run("perf", "record", "-N", "-F", 1000, "--call-graph", "dwarf", "-o", data, *workload)
    start = time.monotonic()
    run("perf", "report", "--stdio", "-i", data, env={"DEBUGINFOD_URLS": ""})
    return time.monotonic() - start


def main():
    binary = build("sampled.c")
    with tempfile.TemporaryDirectory() as scratch:
        path = pathlib.Path(scratch) / "cpu.pprof"
        slowdown(binary, path)
        _, short_peak = long_run(binary, path, "1s")
        wait, long_peak = long_run(binary, path, "10s")
        samples = pprof_file.Profile(path).total("samples")
        theirs = perf_report_seconds(binary, path.with_name("perf.data"))
    label = "profile: all time beyond a 10 s run, against perf report's"
    target(label, wait, at_most=round(theirs, 2), unit=" s")
    label = f"profile: memory with {samples} samples, over that with a tenth of them"
    target(label, long_peak / short_peak, at_most=1.2)


if __name__ == "__main__":
    main()
