"""`cperf ab`: sides, reports and the gate. How sharp it is belongs to `make bench`."""

import json
import signal
import subprocess

from support import (
    CPERF,
    MANY_PAIRS,
    PROGRAMS,
    Case,
    build,
    by_name,
    cperf,
    results,
    run,
    wait_until,
)

QUICK = ["-counters", "none", "-count", 3, "-benchtime", "3ms"]
USES_LIBRARY = """#include <cperf.h>
int answer(void);
CPERF_BENCH(Ask) { CPERF_LOOP(b) { cperf_keep(answer()); } cperf_metric(b, answer(), "answer"); }
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""


def ab(*words, **options):
    return cperf("ab", *QUICK, *words, **options)


def ab_json(*words, **options):
    return json.loads(ab("-format", "json", *words, **options).stdout)


class Sides(Case):
    def setUp(self):
        super().setUp()
        self.binary = build("sides.c")

    def test_top_down_shares_are_compared_in_points(self):
        for old in 0, 2:
            sides = ["-bench", "Shares", "-old-env", f"BOUND={old}", "-new-env", f"BOUND={old + 4}"]
            [found] = ab_json(*sides, self.binary)["benchmarks"]
            self.assertEqual(found["units"]["backend-bound-percent"]["change"], 0.04)
        self.assertRegex(ab(*sides, self.binary).stdout, r"bound-percent .* \+4.00 pt +higher")
        ab(*sides, "-fail-above", "backend-bound-percent=5", self.binary)
        ab(*sides, "-fail-above", "backend-bound-percent=3", self.binary, status=3)

    def test_json_has_each_units_values_change_and_interval(self):
        sides = ["-old-env", "ALLOCATIONS=2", "-new-env", "ALLOCATIONS=3", self.binary]
        [found] = ab_json(*MANY_PAIRS, "-bench", "Allocates", *sides)["benchmarks"]
        self.assertEqual((found["name"], found["pairs"]), ("BenchmarkAllocates", 32))
        self.assertEqual(found["old"], f"ALLOCATIONS=2 {self.binary}")
        exact = {"old": 2, "new": 3, "change": 0.5, "low": 0.5, "high": 0.5}
        self.assertEqual(found["units"]["allocs/op"], {**exact, "p": 0, "significant": True})
        self.assertFalse(found["units"]["things/s"]["significant"])
        time = found["units"]["ns/op"]
        self.assertAlmostEqual(time["new"] / time["old"] - 1, time["change"], places=6)
        self.assertTrue(time["low"] < time["change"] < time["high"])

    def test_a_change_from_zero_is_significant_and_has_no_percentage(self):
        [found] = ab_json("-bench", "Allocates", "-new-env", "ALLOCATIONS=1", self.binary)[
            "benchmarks"
        ]
        unit = found["units"]["B/op"]
        self.assertEqual(
            [unit[key] for key in ("old", "new", "change", "significant")], [0, 16, None, True]
        )

    def test_col_compares_each_value_with_the_first(self):
        done = ab("-format", "json", "-col", "/length", "-save", self.dir / "a/b", self.binary)
        found = [(b["name"], b["old"], b["new"]) for b in json.loads(done.stdout)["benchmarks"]]
        name = "BenchmarkKeyed/size=1"
        self.assertEqual(found, [(name, "length=1000", f"length={n}") for n in (2000, 4000)])
        self.assertIn("BenchmarkChain is left out", done.stderr)
        old, new = (results((self.dir / f"a/b/{side}.txt").read_text()) for side in ("old", "new"))
        self.assertEqual([line.name for line in old], [line.name for line in new])
        self.assertEqual((len(old), len({line.name for line in old})), (6, 2))

    def test_two_compilers_build_one_source(self):
        flags = ["-v", "-bench", "Chain", "-cc", "gcc -O2", "-cc", "clang -O2"]
        done = ab(*flags, PROGRAMS / "sides.c", "--", "-lm")
        self.assertIn("Chain   gcc -O2 -> clang -O2\n", done.stdout)
        self.assertRegex(done.stdout, r"\n  old +\S+/sides \([0-9a-f]+\)\n  new +\S+/sides ")
        self.assertRegex(done.stderr, r"\+ clang -O2 -g .*sides.c .*-lm")

    def test_benchtime_in_iterations_is_exact_for_each_thread_count(self):
        flags = ["-benchtime", "1001x", "-cpu", "1,2", "-bench", "Parallel", "-save", self.dir]
        ab(*flags, "-new-env", "LENGTH=4000", self.binary)
        for side in ("old", "new"):
            lines = by_name((self.dir / f"{side}.txt").read_text())
            self.assertEqual(
                {name: line.iterations for name, line in lines.items()},
                {"Parallel": 1001, "Parallel-2": 1001},
            )

    def test_one_side_only_and_failures_are_reported(self):
        sides = ["-new-env", "EXTRA_NAME=Added", "-new-env", "ALLOCATIONS=-1", self.binary]
        found = ab_json("-bench", "Chain|Added|Allocates", *sides, status=1)["benchmarks"]
        self.assertEqual(
            [(b["status"], b.get("side"), b.get("error")) for b in found],
            [
                ("compared", None, None),
                ("failed", "new", "cannot | <b>allocate</b>"),
                ("one-sided", "new", None),
            ],
        )
        self.assertIn("only in new", ab("-bench", "Chain|Added", *sides).stdout)
        self.assertIn("no benchmark in common", ab("-bench", "Added", *sides, status=1).stderr)
        page = ab("-format", "markdown", "-bench", "Allocates", *sides, status=1).stdout
        self.assertIn("failed in new: cannot \\| ", page)
        self.assertNotIn("<b>", page)

    def test_the_environment_selects_a_shared_library(self):
        for number in (1, 2):
            source = self.write(f"{number}/l.c", f"int answer(void) {{ return {number}; }}")
            run("gcc", "-shared", "-fPIC", source, "-o", source.parent / "libanswer.so")
        source = [self.write("ask.c", USES_LIBRARY), "--", f"-L{self.dir / '1'}", "-lanswer"]
        report = ab_json("-new-env", f"LD_LIBRARY_PATH={self.dir / '2'}", *source)
        answer = report["benchmarks"][0]["units"]["answer"]
        self.assertEqual((answer["old"], answer["new"]), (1, 2))
        for side, number in (("old", 1), ("new", 2)):
            paths = [entry["path"] for entry in report["objects"][side]]
            self.assertEqual(paths, [str(self.dir / f"{number}/libanswer.so")])
        done = ab("-new-env", "LD_LIBRARY_PATH=/nowhere", *source)
        self.assertRegex(done.stderr, r"(?s)same code:.*1/libanswer.so \([0-9a-f]+\)")

    def test_precision_adds_pairs_until_max_time(self):
        flags = ["-bench", "Chain", self.binary, self.binary]
        [found] = ab_json("-precision", "1000%", *flags)["benchmarks"]
        self.assertGreater(found["pairs"], 3)
        done = ab("-precision", "0.0000001%", "-max-time", "200ms", *flags)
        self.assertIn("-max-time ran out", done.stderr)

    def saved(self, side):
        return results((self.dir / f"{side}.txt").read_text())

    def test_threads_work_only_in_turn_and_a_queue_does_not_inflate_the_slices(self):
        flags = ["-count", 1, "-bench", "Queue", "-save", self.dir]
        [found] = ab_json(*flags, self.binary, self.binary)["benchmarks"]
        self.assertEqual([found["units"]["was-stopped"][side] for side in ("old", "new")], [1, 1])
        self.assertLess(self.saved("old")[0].iterations, 5000)

    def test_one_slow_op_does_not_leave_the_slices_tiny(self):
        def iterations():
            ab("-count", 1, "-bench", "Hiccup", "-save", self.dir, self.binary, self.binary)
            return self.saved("old")[0].iterations

        # Load can shrink the slices of one run, but the slow op would shrink those of each.
        self.assertTrue(any(iterations() > 1000 for _ in range(20)))

    def test_a_count_that_differs_by_process_is_not_taken_from_one(self):
        flags = ["-counters", "instructions", "-counter-source", "model", "-count", 2]
        ab(*flags, "-bench", "Seeded", "-save", self.dir, self.binary, self.binary)
        first, second = (line.values["instructions/op"] for line in self.saved("old"))
        self.assertNotEqual(first, second)

    def test_twice_the_work_takes_twice_the_time(self):
        flags = [*MANY_PAIRS, "-bench", "Chain", "-new-env", "LENGTH=2000"]
        [found] = ab_json(*flags, self.binary)["benchmarks"]
        self.assertTrue(found["units"]["ns/op"]["significant"])
        self.assertBetween(found["units"]["ns/op"]["change"], 0.6, 1.5)

    def test_both_sides_run_the_same_ops(self):
        ab("-bench", "Chain", "-new-env", "LENGTH=3000", "-save", self.dir, self.binary)
        old, new = ([line.iterations for line in self.saved(side)] for side in ("old", "new"))
        self.assertEqual((len(old), old), (3, new))

    def test_explain_saves_a_count_as_often_as_it_was_measured(self):
        flags = ["-count", 3, "-benchtime", "3ms", "-bench", "Chain", "-save", self.dir]
        cperf("explain", *flags, "-counter-source", "model", "-new-env", "LENGTH=2000", self.binary)
        counts = [line.values.get("instructions/op") for line in self.saved("new")]
        self.assertEqual(counts[1:], [None, None])
        self.assertGreater(counts[0], 4000)
        self.assertRegex((self.dir / "new.txt").read_text(), r"# source instructions/op: \w")

    def interrupt(self, number, command, *flags):
        """Signals the command once it has saved one benchmark. The next would take minutes."""
        sides = ["-bench", "Chain|Slow", "-old-env", "NAP=600", "-new-env", "NAP=600", self.binary]
        words = [command, *QUICK, "-save", self.dir, "-fail-above", "allocs/op=0", *flags, *sides]
        (self.dir / "new.txt").unlink(missing_ok=True)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([CPERF, *map(str, words)], **pipes) as process:
            self.assertTrue(wait_until((self.dir / "new.txt").exists))
            process.send_signal(number)
            out, err = process.communicate()
        self.assertEqual(process.returncode, -number)
        self.assertIn("Gate failed", err)
        self.assertEqual(["Chain" in line.name for line in self.saved("new")], [True] * 3)
        return out

    def test_an_interrupted_run_reports_what_finished_and_passes_no_gate(self):
        page = self.dir / "page.html"
        for number, command, *more in (
            (signal.SIGINT, "ab"),
            (signal.SIGTERM, "explain", "-html", page),
        ):
            report = json.loads(self.interrupt(number, command, "-format", "json", *more))
            self.assertEqual([one["name"] for one in report["benchmarks"]], ["BenchmarkChain"])
            self.assertEqual((report["interrupted"], report["gate"]["passed"]), (True, False))
        self.assertRegex(page.read_text(), "(?s)was interrupted.*Chain")
        comment = self.interrupt(signal.SIGTERM, "ab", "-format", "markdown")
        self.assertRegex(comment, "(?s)Gate failed.*was interrupted.*Chain")

    def test_wrong_sides_exit_2(self):
        for words, cause in [
            ([self.binary], "name two sides"),
            (["-cc", "gcc", self.binary, self.binary], "for source files"),
            (["-col", "impl"], "such as /impl"),
            (["-col", "/none", self.binary], "no benchmark's name has /none="),
            (["-precision", "0.2", self.binary, self.binary], "percentage"),
            (["-old-env", "X", self.binary], "KEY=VALUE"),
        ]:
            self.assertIn(cause, ab(*words, status=2).stderr)


class Gate(Case):
    def gate(self, limits, *words, status):
        flags = ["-bench", "Allocates|Added", "-fail-above", limits]
        return ab(*flags, *words, build("sides.c"), status=status).stderr

    def test_it_knows_which_way_is_worse(self):
        self.assertIn("-20.00%", self.gate("things/s=5%", "-new-env", "RATE=80", status=3))
        self.assertIn("Gate passed", self.gate("things/s=5%", "-new-env", "RATE=125", status=0))
        self.gate("things/s=25%", "-new-env", "RATE=80", status=0)
        self.gate("allocs/op=0", "-new-env", "ALLOCATIONS=1", status=3)
        self.gate("allocs/op=0", "-old-env", "ALLOCATIONS=1", status=0)

    def test_it_never_passes_for_want_of_data(self):
        same = ["-new-env", "X=1"]
        self.assertIn("-count 2", self.gate("allocs/op=0", "-count", 1, *same, status=3))
        self.assertIn("neither side", self.gate("widgets/op=1%", *same, status=3))
        self.assertIn("only in old", self.gate("B/op=0", "-old-env", "EXTRA_NAME=Added", status=3))

    def test_it_names_the_stand_in_that_it_has(self):
        flags = ["-counters", "cycles", "-counter-source", "model", "-new-env", "X=1"]
        self.assertIn("has est-cycles/op instead", self.gate("cycles/op=1%", *flags, status=3))

    def test_it_asks_for_the_counters_that_it_names(self):
        flags = ["-count", 2, "-benchtime", "3ms", "-bench", "Chain", "-new-env", "LENGTH=1100"]
        done = cperf("ab", *flags, "-fail-above", "instructions/op=5%", build("sides.c"), status=3)
        self.assertIn("instructions/op went from", done.stderr)
