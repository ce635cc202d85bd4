"""What the suites share: running cperf, building benchmark programs and reading results."""

import collections
import fcntl
import hashlib
import os
import pathlib
import shlex
import subprocess
import tempfile
import time
import unittest

ROOT = pathlib.Path(__file__).resolve().parent.parent
BUILD = pathlib.Path(os.environ.get("CPERF_BUILD", ROOT / "build"))
CPERF = BUILD / "bin" / "cperf"
PROGRAMS = ROOT / "tests" / "programs"
# LeakSanitizer uses ptrace, so it fails under strace and where ptrace is denied.
TRACEABLE = {"LSAN_OPTIONS": "detect_leaks=0"}
# For `ab`, where a test rests on a change in time. A stall spoils a pair of any length, and it
# takes this many to outweigh one that makes a side 100 times as slow.
MANY_PAIRS = ["-count", 32, "-benchtime", "2ms"]
MISSED = []  # the labels of targets

Result = collections.namedtuple("Result", "name iterations values")


def run(*words, status=0, env=None, timeout=300, **options):
    """Runs a command and checks its exit status, unless that is None. `env` adds variables."""
    words = [str(word) for word in words]
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(
        words,
        env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
        **options,
    )
    if status is not None and done.returncode != status:
        raise AssertionError(
            f"{shlex.join(words)}: status {done.returncode}, not {status}\n"
            f"{done.stdout}{done.stderr}"
        )
    return done


def cperf(*words, **options):
    return run(CPERF, *words, **options)


def build(*sources, cc="gcc -O2 -g", link=(), harness=True):
    """Builds files from tests/programs, or absolute paths, once for each content and command."""
    paths = [PROGRAMS / source for source in sources]
    library = [BUILD / "lib" / "libcperf.a"] if harness else []
    command = [*shlex.split(cc), f"-I{BUILD / 'include'}", *paths, *link, *library, "-pthread"]
    digest = hashlib.sha256(repr(command).encode())
    for path in [*paths, *library, BUILD / "include" / "cperf.h", *sorted(PROGRAMS.glob("*.h"))]:
        digest.update(path.read_bytes())
    binary = BUILD / "tests" / "programs" / digest.hexdigest()[:16] / paths[0].stem
    binary.parent.mkdir(parents=True, exist_ok=True)
    with open(binary.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not binary.exists():
            run(*command, "-o", binary)
        binary.touch()  # explain shows no source that is newer than its binary
    return binary


def results(text):
    """The result lines of benchfmt text, with each one's values by unit."""
    rows = [line.split() for line in text.splitlines() if line.startswith("Benchmark")]
    return [
        Result(row[0], int(row[1]), dict(zip(row[3::2], map(float, row[2::2]), strict=True)))
        for row in rows
        if len(row) > 2
    ]


def by_name(text):
    """The last result of each benchmark, by its name without "Benchmark"."""
    return {result.name.removeprefix("Benchmark"): result for result in results(text)}


def is_running(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().split(") ")[1][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition, seconds=60):
    """Returns whether it came true in time."""
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def target(label, value, *, at_most=None, at_least=None, unit=""):
    """Prints a figure of `make bench` beside its target. bench/run.py fails if it is missed."""
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    limits = {"at least": at_least, "at most": at_most}
    bounds = [f"{words} {limit:g}" for words, limit in limits.items() if limit is not None]
    verdict = "met   " if met else "MISSED"
    print(f"{verdict} {label}: {value:.4g}{unit} ({' and '.join(bounds)}{unit})", flush=True)
    if not met:
        MISSED.append(label)


class Case(unittest.TestCase):
    """A test with a scratch directory, `self.dir`."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="cperf-test-")
        self.addCleanup(scratch.cleanup)
        self.dir = pathlib.Path(scratch.name)

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def assertBetween(self, value, low, high):
        self.assertTrue(low <= value <= high, f"{value} is not between {low} and {high}")
