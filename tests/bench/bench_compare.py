"""cperf compare and benchstat on a million result lines: CPU time, wall time and peak memory."""

import os
import pathlib
import random
import shutil
import subprocess
import tempfile
import time

from support import CPERF, target

LINES = 1_000_000


def write_files(directory, samples):
    draw = random.Random(1)
    paths = [directory / "old.txt", directory / "new.txt"]
    for path in paths:
        with path.open("w") as file:
            file.write("goos: linux\ngoarch: amd64\npkg: example\n")
            for line in range(LINES // 2):
                size = line // samples + 1
                ns = size * draw.gauss(100, 2)
                file.write(
                    f"BenchmarkDecode/size={size}-8\t{draw.randrange(10**6):8}\t{ns:10.1f} ns/op"
                    f"\t{size * 1e3 / ns:7.2f} MB/s\t{size * 8:8} B/op\t{size % 5:8} allocs/op\n"
                )
    return paths


def measure(*words):
    start = time.monotonic()
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"{words[0]} ended with status {child.returncode}")
    return {
        "wall time": (time.monotonic() - start, "s"),
        "CPU time": (usage.ru_utime + usage.ru_stime, "s"),
        "peak memory": (usage.ru_maxrss / 1024, "MiB"),
    }


def main():
    if not shutil.which("benchstat"):
        print("skipped: benchstat is missing; run make deps-dev")
        return
    for samples in [10, 1000]:
        with tempfile.TemporaryDirectory(prefix="cperf-bench-") as directory:
            paths = write_files(pathlib.Path(directory), samples)
            ours, theirs = measure(CPERF, "compare", *paths), measure("benchstat", *paths)
        for figure, (value, unit) in ours.items():
            label = f"compare, a million lines, {samples} a benchmark: {figure} against benchstat's"
            target(label, value, at_most=round(theirs[figure][0], 2), unit=f" {unit}")


if __name__ == "__main__":
    main()
