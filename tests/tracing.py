"""Runs programs under the tracer's driver, and reads its reports."""

import collections
import pathlib

from support import BUILD, PROGRAMS, ROOT, Case, build, run

DRIVER = BUILD / "tests" / "trace_driver"
CC = f"gcc -O2 -D_GNU_SOURCE -I{ROOT}"
STATIC_BASE = 0x400000
SKIPPED = 77 << 8  # a program's status


def program(name, flags="-static"):
    """The times of the files that it includes go into the command, so that a change builds anew."""
    included = (PROGRAMS / "traced" / "cases.h", ROOT / "harness" / "markers.c")
    stamp = max(path.stat().st_mtime_ns for path in included)
    return build(f"traced/{name}.c", cc=f"{CC} {flags} -DSTAMP={stamp}", harness=False)


def symbols(binary):
    """Each symbol's place in a static program, as the driver prints places."""
    rows = [line.split() for line in run("nm", binary).stdout.splitlines()]
    return {row[2]: int(row[0], 16) - STATIC_BASE for row in rows if len(row) == 3}


def offset(place):
    return int(place.rpartition("+")[2], 16)


class Report:
    """What the driver wrote: single values, and counts by their kind and places."""

    def __init__(self, text, output):
        self.output = output
        self.values, self.counts = {}, collections.Counter()
        for *key, value in (line.split("\t") for line in text.splitlines()):
            if len(key) > 1:
                self.counts[tuple(key)] += int(value)
            else:
                self.values[key[0]] = value if key[0] == "refused" else int(value)

    def of(self, *kinds):
        return {key: count for key, count in self.counts.items() if key[0] in kinds}

    def runs(self, binary, symbol):
        place = f"{binary}+{symbols(binary)[symbol]:x}"
        return sum(count for key, count in self.of("site").items() if key[1] == place)


class TracerCase(Case):
    def drive(self, options, *command, status=0, env=None):
        path = self.dir / "report"
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        done = run("env", "-i", *variables, DRIVER, path, *options.split(), "--", *command)
        report = Report(path.read_text(), done.stdout)
        if report.values["status"] == SKIPPED:
            self.skipTest("the kernel or libc lacks what it needs")
        self.assertEqual(report.values["status"], status, done.stderr)
        return report

    def trace(self, options, *command, **more):
        """Also checks that the total, the threads, the sites and the log agree."""
        report = self.drive(options, *command, **more)
        self.assertNotIn("refused", report.values)
        total = report.values["instructions"]
        self.assertEqual(sum(report.of("thread").values()), total)
        if "totals" not in options:
            self.assertEqual(sum(report.of("site").values()), total)
        return report

    def needs_cpu(self, flag):
        if flag not in pathlib.Path("/proc/cpuinfo").read_text().split():
            self.skipTest(f"this CPU lacks {flag}")
