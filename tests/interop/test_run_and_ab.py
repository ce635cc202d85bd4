"""The real benchstat reads what `run` and `ab -save` write, and Go test binaries serve as sides."""

import json
import pathlib

from support import PROGRAMS, Case, build, cperf, results, run

GO_SOURCE = pathlib.Path(__file__).parent.resolve() / "go" / "sides_test.go"


def benchstat(*words):
    done = run("benchstat", "-format", "csv", *words)
    assert "parsing" not in done.stderr, done.stderr
    return [line.split(",") for line in done.stdout.splitlines() if ",CI" in line]


class Benchstat(Case):
    def test_col_impl_tabulates_every_unit(self):
        flags = ["-count", 6, "-benchtime", "10ms", "-counters", "cycles,instructions"]
        text = cperf(*flags, "-bench", "Varints/samples=2000$").stdout
        headings = benchstat("-col", "/impl", self.write("all.txt", text))
        tidied = {"ns/op": "sec/op", "MB/s": "B/s"}
        units = [tidied.get(unit, unit) for unit in results(text)[0].values]
        self.assertGreaterEqual(len(units), 7)
        self.assertEqual([heading[1] for heading in headings], units)
        self.assertEqual([heading.count("vs base") for heading in headings], [2] * len(units))

    def test_a_gcc_build_and_a_clang_build_share_one_table(self):
        flags = ["-count", 6, "-benchtime", "5ms", "-benchmem=false", "-counters", "none"]
        paths = [
            self.write(
                cc,
                cperf(
                    "run", *flags, "-bench", "Chain", "-cc", f"{cc} -O2", PROGRAMS / "sides.c"
                ).stdout,
            )
            for cc in ("gcc", "clang")
        ]
        self.assertEqual(benchstat(*paths), [["", "sec/op", "CI", "sec/op", "CI", "vs base", "P"]])

    def test_saved_sides_share_their_tables(self):
        cperf(
            "ab",
            "-counters",
            "none",
            "-benchtime",
            "5ms",
            "-col",
            "/length",
            "-save",
            self.dir,
            build("sides.c"),
        )
        headings = benchstat(self.dir / "old.txt", self.dir / "new.txt")
        self.assertEqual([heading.count("vs base") for heading in headings], [1, 1, 1])


class Go(Case):
    def setUp(self):
        super().setUp()
        self.go = self.dir / "sides.test"
        run("go", "test", "-c", "-o", self.go, GO_SOURCE)

    def ab(self, *words, **options):
        flags = ["-format", "json", "-count", 3, "-benchtime", "20ms"]
        return json.loads(cperf("ab", *flags, *words, **options).stdout)["benchmarks"]

    def test_our_config_lines_are_gos(self):
        theirs = run(self.go, "-test.bench", "Allocates", "-test.benchtime", "1x").stdout
        ours = cperf("-bench", "Varints", "-benchtime", "1x").stdout
        config = [
            line for line in theirs.splitlines() if line.startswith(("goos", "goarch", "cpu"))
        ]
        self.assertEqual(ours.splitlines()[:3], config)

    def test_go_against_go(self):
        found = self.ab("-old-env", "ALLOCATIONS=1", "-new-env", "ALLOCATIONS=4", self.go, self.go)
        self.assertEqual([b["units"]["B/op"]["new"] for b in found], [64, 64, 80])
        self.assertEqual(found[0]["units"]["allocs/op"]["change"], 3)
        self.assertEqual(found[2]["name"], "BenchmarkKeyed/size=(10)")

    def counted(self, command, name, benchtime="20ms", *go_flags):
        binary = self.dir / "counted.test"
        run("go", "test", "-c", *go_flags, "-o", binary, GO_SOURCE.with_name("counted_test.go"))
        flags = ["-format", "json", "-count", 2, "-benchtime", benchtime, "-bench", name]
        flags += ["-counters", "instructions"] if command == "ab" else []
        done = cperf(command, *flags, "-old-env", "TRIPS=1", "-new-env", "TRIPS=2", binary, binary)
        return json.loads(done.stdout)["benchmarks"][0], done.stdout + done.stderr

    def test_its_instructions_are_counted_without_its_set_up(self):
        for command in "ab", "explain":
            found, _ = self.counted(command, "Sum")
            count = found["units"]["instructions/op"]
            self.assertBetween(count["old"], 3000, 8000)
            self.assertAlmostEqual(count["new"] / count["old"], 2, delta=0.05)
        for side in "old", "new":
            in_places = sum(place[side]["instructions"] for place in found["places"])
            self.assertAlmostEqual(in_places / count[side], 1, delta=0.05)

    def test_work_while_its_timer_is_stopped_is_never_counted(self):
        found, text = self.counted("ab", "Pauses", "2x")
        self.assertNotIn("instructions/op", found["units"])
        self.assertRegex(text, "left out.*StopTimer")

    def test_without_symbols_a_stopped_timer_cannot_be_ruled_out(self):
        found, text = self.counted("ab", "Pauses", "2x", "-ldflags=-s")
        self.assertNotIn("instructions/op", found["units"])
        self.assertRegex(text, "left out.*do not strip")

    def test_go_against_c(self):
        sides = [
            "-old-env",
            "ALLOCATIONS=1",
            "-new-env",
            "ALLOCATIONS=2",
            self.go,
            build("sides.c"),
        ]
        [found] = self.ab("-bench", "Allocates", *sides)
        self.assertEqual(found["units"]["B/op"]["change"], 1)

    def test_a_skipped_go_benchmark_is_no_failure(self):
        [found] = self.ab("-bench", "Allocates", "-new-env", "SKIP=1", self.go, self.go)
        self.assertEqual((found["status"], found["side"]), ("skipped", "new"))
        self.assertRegex(found["error"], "(?s)^it called Skip.*not today")

    def test_a_failing_go_benchmark_is_reported(self):
        found = self.ab("-new-env", "ALLOCATIONS=-1", self.go, self.go, status=1)
        self.assertEqual([b["status"] for b in found], ["failed", "compared", "compared"])
        self.assertIn("cannot allocate", found[0]["error"])
