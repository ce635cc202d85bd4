"""Benchmarks that go wrong, and a supervisor that is stopped."""

import os
import re
import signal
import subprocess

from support import (
    CPERF,
    PROGRAMS,
    Case,
    build,
    by_name,
    cperf,
    is_running,
    results,
    run,
    wait_until,
)

QUICK = ["-counters", "none", "-cpu", "1", "-benchtime", "3x"]
CAUSES = {
    "Body/how=segfault": "killed by SIGSEGV",
    "Body/how=abort": "killed by SIGABRT",
    "Body/how=exit": "exited with status 7",
    "Body/how=exit0": "exited with status 0",
    "Body/how=break": "left CPERF_LOOP early",
    "Body/how=return": "left CPERF_LOOP early",
    "Body/how=pause_twice": "cperf_pause was called twice",
    "Body/how=resume_alone": "cperf_resume was called without cperf_pause",
    "Body/how=ends_paused": "cperf_pause was called twice",
    "Body/how=fail": "sum is 41",
    "Around/how=no_loop": "without entering CPERF_LOOP",
    "Around/how=two_loops": "entered a second time",
    "Around/how=pause_before": "cperf_pause was called outside",
    "Around/how=resume_after": "cperf_resume was called outside",
    "Around/how=no_param": "no /size=",
    "Around/how=bad_int": "not a 64-bit integer",
    "Around/how=bad_unit": "two words",
    "Around/how=nan": "not a finite number",
    "Around/how=wide_blank": "without blanks",
    "Around/how=closes_all": "exited with status 1",
    "Around/how=crash_at_exit": "after the benchmark returned: killed by SIGABRT",
    "OneThread/how=fails": "the last thread gives up",
    "OneThread/how=returns": "without entering CPERF_LOOP",
}


def failures(text):
    return dict(re.findall(r"^--- FAIL: Benchmark(\S+)\n    (.*)", text, re.MULTILINE))


class Failures(Case):
    def setUp(self):
        super().setUp()
        self.binary = build("misbehave.c")

    def assertEventually(self, condition):
        self.assertTrue(wait_until(condition))

    def test_each_fails_by_name_and_the_rest_run(self):
        for binary in (self.binary, build("misbehave.c", cc="clang -O2 -DNDEBUG")):
            done = cperf("run", *QUICK, "-skip", "Hangs", binary, status=1, cwd=self.dir)
            found = failures(done.stdout)
            self.assertEqual(list(found), list(CAUSES))
            for name, cause in CAUSES.items():
                self.assertIn(cause, found[name])
            self.assertEqual(list(by_name(done.stdout)), ["First", "ThirdTime", "Last"])
            self.assertIn("BenchmarkPrinted", done.stderr)
            self.assertEqual(done.stderr.count("The benchmark closed descriptor"), 1)
            self.assertIn(f"{len(CAUSES)} benchmarks failed", done.stderr)

    def test_a_loop_that_ends_paused_fails(self):
        flags = [*QUICK, "-benchtime", "1x", "-bench", "Body/ends_paused"]
        self.assertIn("ended paused", cperf("run", *flags, self.binary, status=1).stdout)

    def test_one_thread_of_several_fails_the_benchmark(self):
        done = cperf("run", *QUICK, "-cpu", 3, "-bench", "OneThread", self.binary, status=1)
        self.assertEqual(len(failures(done.stdout)), 2)

    def test_a_failure_in_the_third_of_five_exits_1(self):
        flags = [*QUICK, "-count", 5, "-bench", "ThirdTime", self.binary]
        done = cperf("run", *flags, env={"TALLY": self.dir / "tally"}, status=1)
        self.assertEqual((len(results(done.stdout)), len(failures(done.stdout))), (4, 1))

    def test_failfast_stops_at_the_first(self):
        done = cperf("run", *QUICK, "-failfast", self.binary, status=1, cwd=self.dir)
        self.assertEqual(list(failures(done.stdout)), ["Body/how=segfault"])
        self.assertEqual(list(by_name(done.stdout)), ["First"])

    def test_a_skip_is_no_failure(self):
        flags = [*QUICK, "-bench", "Skips", self.binary]
        self.assertIn("BenchmarkSkips was skipped: needs a GPU", cperf("run", *flags).stderr)
        self.assertIn(
            "--- SKIP: BenchmarkSkips\n    needs a GPU", cperf("run", "-v", *flags).stdout
        )

    def test_a_timeout_kills_the_worker_and_its_children(self):
        flags = [*QUICK, "-timeout", "5s", "-bench", "Hangs|Last", self.binary]
        done = cperf("run", *flags, status=1)
        self.assertIn("timed out", failures(done.stdout)["Hangs"])
        self.assertEqual(list(by_name(done.stdout)), ["Last"])
        pids = re.search(r"hanging (\d+) (\d+)", done.stderr).groups()
        self.assertEventually(lambda: not any(map(is_running, pids)))

    def start_hanging(self, *operands):
        supervisor = subprocess.Popen(
            [CPERF, "run", *QUICK, "-bench", "First|Hangs|Last", *operands],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, "TMPDIR": str(self.dir)},
        )
        self.addCleanup(supervisor.kill)
        return supervisor, [int(pid) for pid in supervisor.stderr.readline().split()[1:]]

    def test_a_stopped_supervisor_leaves_its_lines_and_nothing_else(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            supervisor, pids = self.start_hanging(PROGRAMS / "misbehave.c")
            self.assertEqual([path.stat().st_mode & 0o777 for path in self.dir.iterdir()], [0o700])
            supervisor.send_signal(number)
            output, _ = supervisor.communicate(timeout=60)
            self.assertEqual(supervisor.returncode, -number)
            self.assertEqual(list(by_name(output)), ["First"])
            self.assertEventually(lambda pids=pids: not any(map(is_running, pids)))
            self.assertEventually(lambda: not list(self.dir.iterdir()))

    def test_a_killed_worker_is_seen_though_its_child_holds_the_socket(self):
        supervisor, pids = self.start_hanging(self.binary)
        os.kill(pids[0], signal.SIGKILL)
        output, _ = supervisor.communicate(timeout=60)
        self.assertIn("killed by SIGKILL", failures(output)["Hangs"])
        self.assertEqual((supervisor.returncode, list(by_name(output))), (1, ["First", "Last"]))

    def test_closed_streams_do_not_become_the_workers_socket(self):
        words = [CPERF, "run", *QUICK, "-timeout", "60s", "-bench", "Last", self.binary]
        for closed in ("<&-", "2>&-", "<&- 2>&-"):
            done = run("sh", "-c", f'exec "$@" {closed}', "sh", *words)
            self.assertEqual(list(by_name(done.stdout)), ["Last"])

    def test_a_full_disk_and_a_closed_pipe_are_errors(self):
        reader, writer = os.pipe()
        os.close(reader)
        for output, cause in [("/dev/full", "No space left"), (writer, "Broken pipe")]:
            with open(output, "w") as sink:
                words = [CPERF, "run", *QUICK, "-bench", "First", self.binary]
                done = subprocess.run(words, stdout=sink, stderr=subprocess.PIPE, text=True)
            self.assertEqual(done.returncode, 1)
            self.assertIn(f"cannot write to standard output: {cause}", done.stderr)
