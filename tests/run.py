"""Runs cmocka programs and unittest files side by side, and prints one total."""

import collections
import concurrent.futures
import importlib.util
import os
import pathlib
import re
import signal
import subprocess
import sys
import time
import unittest

FILE_TIMEOUT = 1200


def run_cmocka(path):
    env = dict(os.environ, CMOCKA_MESSAGE_OUTPUT="TAP")
    done = subprocess.run(
        [path], env=env, capture_output=True, text=True, errors="replace", timeout=FILE_TIMEOUT
    )
    lines = re.findall(r"^(?:not )?ok .*", done.stdout, re.MULTILINE)
    skipped = [line for line in lines if "# SKIP" in line]
    failed = [line for line in lines if line.startswith("not ok") and line not in skipped]
    passed = len(lines) - len(skipped) - len(failed)
    broken = bool(failed or done.returncode != 0 or not lines)
    report = done.stdout + done.stderr if broken else ""
    if skipped and not broken:
        report = "".join(f"    {line}\n" for line in skipped + done.stderr.splitlines())
    return passed, max(len(failed), int(broken)), len(skipped), report


class Tally(unittest.TestResult):
    passed = 0

    def addSuccess(self, test):
        self.passed += 1


def run_unittest(path):
    spec = importlib.util.spec_from_file_location(pathlib.Path(path).stem, path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    tally = Tally()
    unittest.defaultTestLoader.loadTestsFromModule(module).run(tally)
    problems = tally.failures + tally.errors
    report = "".join(f"--- FAIL: {test}\n{trace}\n" for test, trace in problems)
    report += "".join(f"    skipped {test.id()}: {why}\n" for test, why in tally.skipped)
    return tally.passed, len(problems), len(tally.skipped), report


def run_file(path):
    start = time.monotonic()
    try:
        outcome = (run_unittest if path.endswith(".py") else run_cmocka)(path)
    except Exception as problem:  # a file that cannot load or never ends is one failure
        outcome = 0, 1, 0, f"{problem!r}\n"
    return *outcome, time.monotonic() - start


def main(paths):
    # A job in the background or under nohup starts with these ignored, and cperf would keep that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in signal.SIGHUP, signal.SIGQUIT:
        signal.signal(number, signal.SIG_DFL)
    totals = collections.Counter()
    with concurrent.futures.ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for path, outcome in zip(paths, pool.map(run_file, paths), strict=True):
            passed, failed, skipped, report, seconds = outcome
            totals.update(passed=passed, failed=failed, skipped=skipped)
            print(f"{'FAIL' if failed else 'ok  '} {path} ({passed} tests, {seconds:.1f} s)")
            print(report, end="", flush=True)
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return int(totals["failed"] > 0 or totals["passed"] == 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
