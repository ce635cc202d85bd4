"""Builds and starts Google Benchmark suites against cperf's header."""

import hashlib

from support import BUILD, CPERF, build, run

STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast -Werror"
OPTIMIZED = "g++ -O2 -g1"
HEADERS = BUILD / "include" / "cperf-gbench"


def suite(name, cc=OPTIMIZED):
    """The headers' digest is among the flags, so that a change to them builds the suite anew."""
    text = b"".join(path.read_bytes() for path in sorted(HEADERS.rglob("*.h")))
    flags = f"-I{HEADERS} -DHEADERS_{hashlib.sha256(text).hexdigest()[:16]}"
    main = BUILD / "lib" / "libcperf-gbench-main.a"
    return build(f"gbench/{name}.cc", cc=f"{cc} {STRICT} {flags}", link=[main])


def start(binary, *words, env=None, **options):
    return run(binary, *words, env={"CPERF": CPERF, **(env or {})}, **options)
