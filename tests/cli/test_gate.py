"""The gate over suites: what `ab` decides, limits by benchmark, and what `compare` allows."""

import json
import os
import pty
import subprocess

from support import CPERF, Case, build, cperf


def lines(values, iterations=1000, unit="ns/op"):
    return "".join(
        f"Benchmark{name}-2 {iterations} {value} {unit}\n" * 6 for name, value in values.items()
    )


class Limits(Case):
    def failing(self, *limits, status=3):
        names = ["Sum/n=1", "Sum/n=10", "Map<int,2>"]
        files = [self.write(f"{n}.txt", lines(dict.fromkeys(names, n))) for n in (100, 105)]
        flags = [word for limit in limits for word in ("-fail-above", limit)]
        self.verdict = cperf("compare", *flags, *files, status=status).stderr
        return [
            line.split("-2:")[0].strip() for line in self.verdict.splitlines() if "went" in line
        ]

    def test_the_last_limit_that_matches_wins(self):
        self.assertEqual(self.failing("ns/op=2%", "ns/op=10%@Sum"), ["Map<int,2>"])
        self.assertIn("ns/op=10%@Sum", self.verdict)
        self.assertEqual(len(self.failing("ns/op=10%@Sum", "sec/op=2%")), 3)
        self.assertEqual(self.failing("ns/op=10%,ns/op=2%@^BenchmarkSum/n=1$"), ["Sum/n=1"])
        self.assertEqual(self.failing("ns/op=2%@<int,2>,ns/op=2%@n=10"), ["Map<int,2>", "Sum/n=10"])

    def test_a_limit_that_matches_nothing_is_named(self):
        self.failing("ns/op=10%", "ns/op=2%@Typo", status=0)
        self.assertIn("ns/op=2%@Typo matches no benchmark", self.verdict)
        self.failing("ns/op=2%@Typo")
        for wrong, cause in (("ns/op=2%@(", '"("'), ("ns/op=2%@", "no regular expression")):
            self.failing(wrong, status=2)
            self.assertIn(cause, self.verdict)


class Amortized(Case):
    def test_a_slower_day_does_not_fail_a_gate_on_the_heap(self):
        binary = build("verdicts/amortized_growth.c")
        files = [
            self.write(
                f"{ops}.txt", cperf("run", "-count", 6, "-benchtime", f"{ops}x", binary).stdout
            )
            for ops in (30000, 17500)
        ]
        done = cperf("compare", "-fail-above", "allocs/op=0,B/op=0", *files)
        self.assertRegex(done.stdout, r"(?s)allocs/op.*Append.* \+\d\d\.\d\d% ")

    def test_a_real_rise_fails_it(self):
        for old, new in (((5, 10), (6, 11)), ((1, 10**6), (1.001, 10**5)), ((1, 99), (1.02, 99))):
            files = [
                self.write(f"{i}.txt", lines({"A": value}, ops, "allocs/op"))
                for i, (value, ops) in enumerate((old, new))
            ]
            cperf("compare", "-fail-above", "allocs/op=0", *files, status=3)


class Deciding(Case):
    def gate(self, *words, status):
        done = cperf("ab", "-format", "json", *words, build("sides.c"), status=status)
        return json.loads(done.stdout)

    def test_a_benchmark_only_in_new_passes_with_a_note(self):
        flags = ["-fail-above", "ns/op=2%", "-bench", "Added"]
        [found] = self.gate(*flags, "-new-env", "EXTRA_NAME=Added", status=0)["benchmarks"]
        self.assertIn("only in new", found["notes"][0])
        self.gate(*flags, "-old-env", "EXTRA_NAME=Added", status=3)

    def test_a_failure_is_confirmed_on_fresh_pairs_and_names_one_benchmark(self):
        flags = ["-fail-above", "ns/op=20%", "-fail-above", "ns/op=1000%@Parallel", "-cpu", 1]
        sides = ["-benchtime", "3000x", "-bench", "Chain|Parallel|Rare", "-new-env", "LENGTH=2000"]
        report = self.gate(*flags, *sides, status=3)
        self.assertEqual([line.split(":")[0] for line in report["gate"]["failures"]], ["Chain"])
        self.assertGreaterEqual(report["benchmarks"][0]["pairs"], 8)

    def test_what_is_not_clear_at_max_time_passes_as_undecided(self):
        flags = ["-fail-above", "ns/op=0", "-max-time", "1ms", "-alpha", "1e-9"]
        sides = ["-benchtime", "100x", "-bench", "Chain", "-new-env", "X=1"]
        [doubt] = self.gate(*flags, *sides, status=0)["gate"]["doubts"]
        self.assertIn("Chain: ns/op is undecided", doubt)

    def test_a_suite_against_itself_passes_after_a_short_look(self):
        binary = build("verdicts/suite.c", link=["-lm"])
        report = json.loads(
            cperf(
                "ab",
                "-format",
                "json",
                "-fail-above",
                "ns/op=2%,allocs/op=0",
                "-bench",
                "/=64$",
                binary,
                binary,
            ).stdout
        )
        self.assertEqual([found["same_code"] for found in report["benchmarks"]], [True] * 20)
        self.assertEqual(min(found["pairs"] for found in report["benchmarks"]), 4)

    def test_a_terminal_is_shown_the_time_left(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        words = [CPERF, "ab", "-count", "50", "-bench", "Chain", *[build("sides.c")] * 2]
        env = {**os.environ, "TERM": "xterm"}
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=theirs, env=env) as process:
            os.close(theirs)
            shown = b""
            while b" s left" not in shown:
                shown += os.read(ours, 4096)
            process.terminate()
        self.assertRegex(shown.decode(), r"\[1/1\] \d+ s, about \d+ s left  BenchmarkChain")
