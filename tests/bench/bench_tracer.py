"""The CPU time of whole commands under the tracer, start-up included, beside callgrind's."""

import pathlib
import resource
import shutil
import subprocess
import sys
import tempfile

import support
from tracing import DRIVER

SQUARES = "print(sum(len(str(i * i)) for i in range(3000000)))"


def cpu_seconds(command, tries):
    """The least of some runs, with all of the command's processes and threads."""

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(tries):
        before = used()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(used() - before)
    return min(times)


with tempfile.TemporaryDirectory() as name:
    scratch = pathlib.Path(name)
    code = pathlib.Path(shutil.which("bash")).read_bytes()
    (scratch / "once").write_bytes(code)
    (scratch / "often").write_bytes(code * 4)
    cases = (
        ("gzip", 2, ["gzip", "-c", scratch / "often"]),
        ("xz", 5, ["xz", "-c", scratch / "once"]),
        ("a C++ map", 5, [support.build("traced/map.cc", cc="g++ -O2", harness=False)]),
        ("python3", 5, [sys.executable, "-c", SQUARES]),
    )
    report = scratch / "report"
    callgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={scratch / 'out'}"]
    for label, limit, command in cases:
        native = cpu_seconds(command, 3)
        traced = cpu_seconds([DRIVER, report, "totals", "--", *command], 3)
        assert report.read_text().startswith("status\t0\ninstructions\t"), report.read_text()
        support.target(f"traced over native CPU time, {label}", traced / native, at_most=limit)
        peer = cpu_seconds([*callgrind, *command], 1)
        print(f"       native {native:.2f} s, traced {traced:.2f} s, callgrind {peer:.2f} s")
