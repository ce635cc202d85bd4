"""The worker library with several threads, in each kind of pass. `make test-tsan` runs these."""

import os
import unittest

from support import Case, build, by_name, cperf

SANITIZER = os.environ.get("CPERF_WORKER_SANITIZER", "")
FLAGS = ["-cpu", "4", "-benchtime", "200x", "-counters", "page-faults,context-switches"]


class Threads(Case):
    def setUp(self):
        super().setUp()
        self.binary = build("threads.c", cc=f"gcc -O1 -g {SANITIZER}")

    def values(self, name, *flags):
        (result,) = by_name(
            cperf("run", *FLAGS, "-bench", name, *flags, self.binary).stdout
        ).values()
        return result.values

    def test_the_threads_share_the_iterations_and_their_counts_add_up(self):
        values = self.values("Busy")
        self.assertEqual((values["threads"], values["iterations"]), (4, 200))
        self.assertEqual((values["allocs/op"], values["B/op"]), (1, 100))

    def test_they_share_the_heap_log_and_the_sample_log(self):
        profiles = ["-memprofile", self.dir / "heap", "-cpuprofile", self.dir / "cpu"]
        values = self.values("Busy", *profiles, "-memprofilerate", 1, "-memstats")
        self.assertEqual(values["leaked-B/op"], 0)
        self.assertBetween(values["peak-B"], 100, 400)

    def test_threads_that_come_and_go_are_counted(self):
        self.assertGreaterEqual(self.values("Spawning")["allocs/op"], 1)

    def test_pairs_take_turns(self):
        done = cperf("ab", *FLAGS, "-count", 2, "-bench", "Busy", self.binary, self.binary)
        self.assertIn("2 pairs", done.stdout)

    def test_all_threads_may_fail_at_once(self):
        done = cperf("run", *FLAGS, "-bench", "Failing", self.binary, status=1)
        self.assertRegex(done.stdout, r"--- FAIL: BenchmarkFailing-4\n    thread \d gives up\n")

    @unittest.skipUnless(SANITIZER, "it is for make test-tsan")
    def test_the_sanitizer_would_see_a_race(self):
        flags = [*FLAGS, "-bench", "Racing", self.binary]
        done = cperf("run", *flags, env={"TSAN_OPTIONS": ""}, status=1)
        self.assertIn("ThreadSanitizer: data race", done.stderr)
