"""What the callgrind pass adds to a benchmark, and how near a sampled heap profile comes."""

import pathlib
import tempfile
import time

import support
from pprof_file import Profile

VARINTS = "Varints/samples=2000$/lang=c/impl=loop"


def seconds(*flags):
    start = time.monotonic()
    support.cperf("-bench", VARINTS, "-benchtime", "300ms", "-counter-source", "model", *flags)
    return time.monotonic() - start


for count in 1, 6:
    plain = seconds("-count", count, "-counters", "task-clock")
    for events in "instructions", "instructions,branch-misses,cache-misses":
        added = seconds("-count", count, "-counters", events) - plain
        support.target(
            f"callgrind adds, for {events} at -count {count}", added, at_most=1.5, unit=" s"
        )

with tempfile.TemporaryDirectory() as scratch:
    path = pathlib.Path(scratch) / "heap.pb.gz"
    iterations = 1 << 20  # of 1 KiB each
    flags = ["-benchtime", f"{iterations}x", "-memprofile", path, "-bench", "Mixed"]
    support.cperf("run", *flags, support.build("heap_use.c"))
    error = abs(Profile(path).total("alloc_space") / (iterations * 1024) - 1)
    support.target("error of a heap profile over 1 GiB", 100 * error, at_most=10, unit="%")
