"""What the tracer's pass adds to a benchmark, and how near a sampled heap profile comes."""

import math
import pathlib
import tempfile
import time

import sampling
import support
from pprof_file import Profile

TRIES = 7
OPS = 20000  # of 2,000 instructions each
BINARY = support.build("count_cpu.c")


def seconds(*words):
    start = time.monotonic()
    support.run(*words)
    return time.monotonic() - start


def added_by_counting(name, ops, tries):
    """The fastest run with it less the fastest without, as on a machine with no PMU."""
    words = [
        *sampling.without_perf(),
        support.CPERF,
        "run",
        "-benchtime",
        f"{ops}x",
        "-bench",
        name,
    ]
    best = dict.fromkeys(["none", "instructions"], math.inf)
    for _ in range(tries):
        for events, so_far in best.items():
            best[events] = min(so_far, seconds(*words, "-counters", events, BINARY))
    return best["instructions"] - best["none"]


def under_callgrind(name, ops, *flags):
    with tempfile.TemporaryDirectory() as folder:
        peer = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={folder}/out"]
        return seconds(*peer, *flags, BINARY, "-single", name, "-benchtime", f"{ops}x")


small = added_by_counting("Plain", OPS, TRIES)
support.target("the counting pass of a small benchmark", small, at_most=0.15, unit=" s")
print(f"       callgrind, for as many ops: {under_callgrind('Plain', OPS):.2f} s")

native = seconds(BINARY, "-single", "LongSetUp", "-benchtime", "1x")
slowdown = added_by_counting("LongSetUp", 1, 2) / native
support.target(f"the counting pass over its {native:.1f} s set-up", slowdown, at_most=1.2)
peer = under_callgrind("LongSetUp", 1, "--instr-atstart=no") / native
print(f"       callgrind, with its counting off: {peer:.1f}")

with tempfile.TemporaryDirectory() as scratch:
    path = pathlib.Path(scratch) / "heap.pb.gz"
    iterations = 1 << 20  # of 1 KiB each
    flags = ["-benchtime", f"{iterations}x", "-memprofile", path, "-bench", "Mixed"]
    support.cperf("run", *flags, support.build("heap_use.c"))
    error = abs(Profile(path).total("alloc_space") / (iterations * 1024) - 1)
    support.target("error of a heap profile over 1 GiB", 100 * error, at_most=10, unit="%")
