"""The cases in tests/programs/explain, whose case.h says how they are written."""

import collections
import fnmatch
import json
import pathlib
import re

import sampling
import support

DIRECTORY = support.PROGRAMS / "explain"
QUICK = ["-count", "2", "-benchtime", "5ms"]
TIMED = ["-count", "12", "-benchtime", "10ms"]

Row = collections.namedtuple("Row", "path mark old new expected")


def rows(directory=DIRECTORY):
    for path in sorted([*directory.glob("*.c"), *directory.glob("*.cc")]):
        comment = " ".join(re.findall(r"//(.*)", re.match(r"(//.*\n)*", path.read_text())[0]))
        for row in comment.split(";")[:-1]:
            mark, old, new, expected = re.fullmatch(
                r"\s*(\*|timed|)\s*(.*) \| (.*) \| (.*)", " ".join(row.split())
            ).groups()
            yield Row(path, mark, old, new, expected)


def explain(*words, ptrace=True, **options):
    """The first benchmark of the JSON report."""
    lead = [] if ptrace else sampling.without_ptrace()
    done = support.run(*lead, support.CPERF, "explain", "-format", "json", *words, **options)
    return json.loads(done.stdout)["benchmarks"][0]


def count_profiles(directory, source, *builds):
    """Exact counts have no times, so their findings do not depend on the machine's load."""
    paths = [directory / f"{side}.pb.gz" for side in ("old", "new")]
    for path, build in zip(paths, builds, strict=True):
        compiler, _, flags = build.partition(" ")
        binary = support.build(source, cc=f"{compiler} -g {flags}")
        support.cperf("run", "-benchtime", "10x", "-countprofile", path, binary)
    return paths


def first_finding(benchmark, with_factor=False):
    """As a case spells it."""
    if not benchmark["findings"]:
        return "none"
    first = benchmark["findings"][0]
    factor = f" factor={first.get('factor')}" if with_factor else ""
    return f"{first['kind']} {first['side']} {first['function']}{factor}"


def is_right(benchmark, row):
    return fnmatch.fnmatchcase(first_finding(benchmark, "factor=" in row.expected), row.expected)


def timed(test, row):
    """Load can blur times, so this goes on to more pairs. `make bench` scores first tries."""
    clear = None
    for more in [], ["-count", 32], ["-count", 64]:
        benchmark = explain(*TIMED, *more, "-cc", row.old, "-cc", row.new, row.path)
        if is_right(benchmark, row):
            return benchmark
        if benchmark["units"]["ns/op"]["significant"] or row.expected == "none":
            clear = benchmark
    return clear or test.skipTest("the machine is too busy to show a change in time")


def add_tests(case, wanted):
    """Gives a test class one test for each row that `wanted` accepts."""

    def make(row):
        def test(self):
            if "avx2" in row.old + row.new and "avx2" not in CPU_FLAGS:
                self.skipTest("this CPU lacks AVX2")
            if row.mark == "timed":
                benchmark = timed(self, row)
            else:
                benchmark = explain(*count_profiles(self.dir, row.path, row.old, row.new))
            found = first_finding(benchmark, "factor=" in row.expected)
            if not is_right(benchmark, row):
                self.fail(f"{found}: {json.dumps(benchmark['findings'], indent=1)}")

        return test

    for row in filter(wanted, rows()):
        name = re.sub(r"\W+", "_", f"{row.path.stem} {row.old} to {row.new} is {row.expected}")
        setattr(case, f"test_{name}", make(row))


CPU_FLAGS = pathlib.Path("/proc/cpuinfo").read_text().split()
