"""`cperf exec` beside GNU time and hyperfine."""

import json
import re
import statistics
import tempfile

from support import build, cperf, results, run, target

RUNS, ROUNDS = 100, 15


def exec_values(*command, count=1):
    return [line.values for line in results(cperf("exec", "-count", count, "--", *command).stdout)]


def gnu_time(*command):
    """CPU nanoseconds and peak bytes."""
    report = dict(re.findall(r"\t(.*): (.*)", run("/usr/bin/time", "-v", *command).stderr))
    seconds = float(report["User time (seconds)"]) + float(report["System time (seconds)"])
    return seconds * 1e9, int(report["Maximum resident set size (kbytes)"]) * 1024


def hyperfine_ns(command):
    with tempfile.NamedTemporaryFile() as report:
        run("hyperfine", "-N", "-r", RUNS, "--export-json", report.name, command)
        with open(report.name) as written:
            return json.load(written)["results"][0]["median"] * 1e9


def agreement(label, ours, theirs):
    ratio = statistics.median(ours) / statistics.median(theirs)
    target(f"exec: {label}, over GNU time's", ratio, at_least=0.95, at_most=1.05)


def main():
    command = [build("exec_work.c", harness=False), "touch", 100, "fork", 2, "loop", 10**9]
    ours, theirs = zip(
        *[(exec_values(*command)[0], gnu_time(*command)) for _ in range(7)], strict=True
    )
    cpu, peaks = zip(*theirs, strict=True)
    agreement("CPU time", [values["user-ns/op"] + values["sys-ns/op"] for values in ours], cpu)
    agreement("peak RSS", [values["peak-RSS-bytes"] for values in ours], peaks)
    agreement(
        "peak RSS of /bin/true",
        [values["peak-RSS-bytes"] for values in exec_values("/bin/true", count=RUNS)],
        [gnu_time("/bin/true")[1] for _ in range(RUNS)],
    )

    ratios = [
        statistics.median(values["ns/op"] for values in exec_values("/bin/true", count=RUNS))
        / hyperfine_ns("/bin/true")
        for _ in range(ROUNDS)
    ]
    target(
        "exec: wall time of /bin/true, over hyperfine -N's", statistics.median(ratios), at_most=1
    )


if __name__ == "__main__":
    main()
