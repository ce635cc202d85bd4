"""Runs one script of `make bench` to its end, and fails if it missed a target."""

import runpy
import sys

import support

sys.argv.pop(0)
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
finally:
    if support.MISSED:
        print(f"{sys.argv[0]} missed: {'; '.join(support.MISSED)}", file=sys.stderr)
sys.exit(bool(support.MISSED))
