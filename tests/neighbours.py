"""A busy machine, for the figures that are stated on one."""

import contextlib
import os
import subprocess
import sys

# On each CPU in turn, like a build or a test suite: busy, then idle, for up to a second each.
NEIGHBOUR = """
import os, random, sys, time
while os.getppid() == int(sys.argv[1]):
    busy_until = time.monotonic() + random.random()
    while time.monotonic() < busy_until:
        bytes(4 << 20).count(1)
    time.sleep(random.random() / 2)
"""


@contextlib.contextmanager
def busy_neighbours():
    """Adds none to a machine that has more work than CPUs already."""
    cpus = len(os.sched_getaffinity(0))
    wanted = cpus if os.getloadavg()[0] < cpus + 1 else 0
    print(f"busy neighbours added: {wanted}", flush=True)
    words = [sys.executable, "-c", NEIGHBOUR, str(os.getpid())]
    processes = [subprocess.Popen(words) for _ in range(wanted)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()
