"""Google Benchmark suites under cperf. tests/interop compares them with the real library."""

import json
import re

from gbench import HEADERS, OPTIMIZED, STRICT, start, suite
from support import BUILD, PROGRAMS, Case, build, by_name, cperf, results, run

PLAIN = "g++ -O0"  # quick to build
QUICK = "--benchmark_min_time=0.005"


def edges(bench, *words, **options):
    return cperf("run", "-benchtime", "5ms", "-bench", bench, *words, suite("edges"), **options)


def entries(*words, **options):
    text = start(suite("wide", PLAIN), QUICK, "--benchmark_format=json", *words, **options).stdout
    return json.loads(text)["benchmarks"]


class Measuring(Case):
    def test_an_empty_iteration_costs_what_cperf_loops_does(self):
        for cc in (OPTIMIZED, "clang++ -std=c++11 -O2 -fno-exceptions -fno-rtti"):
            words = ["-bench", "Benchmark(Empty|Native)$", "-cpu", "1", "-benchtime", "100000x"]
            found = by_name(
                cperf("run", *words, "-counters", "instructions", suite("edges", cc)).stdout
            )
            for name in ("Empty", "Native"):
                self.assertAlmostEqual(found[name].values["instructions/op"], 2, delta=0.001)

    def test_instructions_are_per_iteration_however_the_loop_is_cut(self):
        flags = ["-counters", "instructions", "-benchtime", "30000x"]
        found = by_name(edges("Benchmark(Ten|Batch|Sized)$", *flags).stdout)
        known = {"Ten": 12, "Ten/threads=3": 12, "Ten/iterations=5000": 12, "Sized": 12}
        for name, instructions in {**known, "Batch": 10}.items():
            self.assertAlmostEqual(found[name].values["instructions/op"], instructions, delta=0.1)

    def test_iterations_are_whole_batches_and_equal_shares(self):
        done = cperf(
            "run", "-benchtime", "100x", "-bench", "Benchmark(Ten|Batch|Sized)$", suite("edges")
        )
        ran = {name: result.iterations for name, result in by_name(done.stdout).items()}
        wanted = {"Ten": 100, "Ten/threads=3": 102, "Ten/iterations=5000": 5000}
        self.assertEqual(ran, {**wanted, "Batch": 1000, "Sized": 100})

    def test_a_short_case_with_iterations_ends_when_a_time_is_asked_for(self):
        done = edges("Once", "--benchmark_min_warmup_time=0.005")
        self.assertGreater(by_name(done.stdout)["Once/iterations=1"].values["ns/op"], 0)
        sides = [suite("edges"), suite("edges", f"{OPTIMIZED} -DALLOCATIONS=3")]
        done = cperf("ab", "-bench", "Once", "-count", "4", "-benchtime", "2ms", *sides)
        self.assertRegex(done.stdout, r"Once/iterations=1 .*\n.* 4 pairs")

    def test_max_iterations_may_first_be_read_in_the_loop(self):
        last = by_name(edges("Last").stdout)["Last"]
        self.assertEqual((last.values["lasts"], last.values["most"]), (1, last.iterations))

    def test_the_heap_is_counted_and_profiled_without_the_pauses(self):
        profile = self.dir / "heap.pb.gz"
        values = by_name(edges("Heap", "-memstats", "-memprofile", profile).stdout)["Heap"].values
        self.assertEqual([values[u] for u in ("B/op", "allocs/op", "leaked-B/op")], [48, 1, 0])
        self.assertTrue(profile.stat().st_size)

    def test_manual_time_is_ns_per_op_in_run_and_in_ab(self):
        done = edges("Manual")
        self.assertEqual(by_name(done.stdout)["Manual/manual_time"].values["ns/op"], 1e6)
        self.assertIn("Counts and profiles cover the whole loop", done.stderr)
        sides = [suite("edges"), suite("edges", f"{OPTIMIZED} -DALLOCATIONS=3")]
        done = cperf("ab", "-bench", "Manual", "-count", "6", "-benchtime", "20x", *sides)
        self.assertRegex(done.stdout, r"1\.000m.*3\.000m.*\+200\.0")

    def test_explain_finds_the_allocations(self):
        sides = [suite("edges"), suite("edges", f"{OPTIMIZED} -DALLOCATIONS=3")]
        words = ["-bench", "Heap", "-count", "6", "-benchtime", "2000x", "-brief"]
        done = cperf("explain", *words, *sides, env={"XDG_CACHE_HOME": BUILD / "tests"})
        self.assertRegex(done.stdout, r"allocations in new")

    def test_do_not_optimize_keeps_values_of_any_type(self):
        found = by_name(edges("Values").stdout)
        self.assertEqual(found["Values<double>/half"].values["sum"], 1 + 3 + 4 + ord("a"))

    def test_what_has_no_place_in_a_result_is_named_in_a_note(self):
        done = edges("Odd")
        [odd] = results(done.stdout)
        self.assertGreater(odd.values["ns/op"], 0)
        self.assertIn("# label: two BenchmarkForged", done.stdout)
        for words in (
            '"nan" is left out',
            '"ns/op" is left out',
            "ComputeStatistics",
            "not fitted",
        ):
            self.assertIn(words, done.stderr)

    def test_mistakes_fail_by_name_and_give_no_result(self):
        done = edges("Wrong", status=1)
        self.assertEqual(results(done.stdout), [])
        for name, cause in [
            ("no_loop", "returned without entering its loop"),
            ("left", "left its loop early"),
            ("paused", "call ResumeTiming"),
            ("twice", "entered a second time"),
            ("untimed/manual_time", "does not call SetIterationTime"),
        ]:
            self.assertRegex(done.stdout, f"FAIL: BenchmarkWrong/{name}\n.*{cause}")

    def test_skip_with_error_fails_cperf_run_but_not_the_suites_own_command(self):
        self.assertEqual(edges("Error", status=1).stdout.count("SkipWithError: lost Error"), 2)
        done = start(suite("edges"), QUICK, "-bench", "Error|Skip", "--benchmark_format=json")
        skipped, error, _ = json.loads(done.stdout)["benchmarks"]
        self.assertEqual((skipped["skipped"], skipped["skip_message"]), (True, "not here"))
        self.assertEqual((error["error_occurred"], error["error_message"]), (True, "lost Error"))
        start(suite("edges"), QUICK, "-bench", "Error|Wrong", status=1)


class Flags(Case):
    def test_results_have_the_names_and_units_that_convert_gives_the_json(self):
        out = self.dir / "out.json"
        live = start(
            suite("wide", PLAIN), "-benchtime", "20x", "-count", "1", f"--benchmark_out={out}"
        )
        measured, converted = results(live.stdout), results(cperf("convert", "gbench", out).stdout)
        self.assertEqual([r.name for r in measured], [r.name for r in converted])
        self.assertIn("BenchmarkBM_Args/8#01", [r.name for r in measured])
        for ours, theirs in zip(measured, converted, strict=True):
            self.assertEqual(set(ours.values), set(theirs.values))
            for unit, value in ours.values.items():
                self.assertAlmostEqual(value, theirs.values[unit], delta=value * 1e-5)

    def test_the_filter_and_the_list_use_the_librarys_names(self):
        def listed(*words, **options):
            return start(
                suite("wide", PLAIN), "--benchmark_list_tests", *words, **options
            ).stdout.split()

        self.assertEqual(listed("--benchmark_filter=rows:2"), ["pairs/rows:2/8", "pairs/rows:2/9"])
        self.assertEqual(listed(env={"BENCHMARK_FILTER": "Empty"}), ["BM_Empty"])
        words = ["--benchmark_list_tests", "--benchmark_filter=rows:2/8", suite("wide", PLAIN)]
        self.assertEqual(cperf("run", *words).stdout, "pairs/rows:2/8\n")
        self.assertNotIn("BM_Empty", listed("--benchmark_filter=-Empty"))
        self.assertIn("BM_Empty", listed("--benchmark_filter=-Error"))

    def test_a_familys_settings_beat_the_librarys_flags_and_yield_to_cperfs(self):
        def runs(*words):
            found = entries("--benchmark_filter=^timed|^BM_Empty", *words)
            return [e["name"][:5] for e in found if e["run_type"] == "iteration"]

        self.assertEqual(runs("--benchmark_repetitions=3"), ["BM_Em"] * 3 + ["timed"] * 2)
        self.assertEqual(runs("--benchmark_repetitions=3", "-count=1"), ["BM_Em", "timed"])
        [fixed] = entries("--benchmark_filter=Empty", "--benchmark_min_time=17x")
        self.assertEqual(fixed["iterations"], 17)

    def test_aggregates_and_fits(self):
        out = self.dir / "out.json"
        words = ["--benchmark_repetitions=2", "--benchmark_display_aggregates_only=true"]
        shown = entries("--benchmark_filter=BM_Square", *words, f"--benchmark_out={out}")
        self.assertEqual((len(shown), len(json.loads(out.read_text())["benchmarks"])), (14, 20))
        self.assertEqual([e["real_time"] for e in shown[:4]], [3e6, 3e6, 0, 0])
        self.assertEqual((shown[-2]["big_o"], shown[-2]["real_coefficient"]), ("N^2", 3e6))

    def test_bad_flags_are_refused_with_the_cause(self):
        for word, cause in [
            ("--benchmark_min_time=1h", '"1h" for BENCHMARK_MIN_TIME'),
            ("--benchmark_repetitions=1.5", '"1.5" for BENCHMARK_REPETITIONS'),
            ("--benchmark_filter=(", '"(" for --benchmark_filter'),
            ("--benchmark_filter=nothing", "no benchmark matches"),
            ("--benchmark_format=csv", "cperf writes console and json"),
            (f"--benchmark_out={self.dir}/no/out.json", "No such file"),
            ("--benchmark_fliter=x", "unknown argument"),
        ]:
            done = start(suite("edges"), word, status=1)
            self.assertIn(cause, done.stderr)
            self.assertEqual(results(done.stdout), [])
        done = cperf("run", "--benchmark_filter=Sum", build("sum.c"), status=1)
        self.assertIn("is for Google Benchmark suites", done.stderr)

    def test_main_gets_its_own_arguments_in_every_process_and_goes_on(self):
        done = start(suite("own_main", PLAIN), "42", "-benchtime", "3x", "--benchmark_context=a=b")
        self.assertEqual([r[:2] for r in results(done.stdout)], [("BenchmarkSize/42", 3)])
        self.assertIn("# context a: b\n", done.stdout)
        self.assertTrue(done.stderr.endswith("ran 1\n"))
        start(suite("own_main", PLAIN), "42", "stray", status=5)
        alone = run(suite("own_main", PLAIN), "7", "-single", "Size/7", "-benchtime", "3x")
        self.assertEqual(results(alone.stdout)[0][:2], ("BenchmarkSize/7", 3))

    def test_main_may_move_to_a_relative_folder(self):
        (self.dir / "data").mkdir()
        words = ["-benchtime", "3x", "--benchmark_out=out.json"]
        start(suite("own_main", PLAIN), *words, env={"MOVE_TO": "data"}, cwd=self.dir)
        [entry] = json.loads((self.dir / "data" / "out.json").read_text())["benchmarks"]
        self.assertEqual(entry["iterations"], 3)

    def test_a_suite_knows_every_flag_of_run(self):
        flags = re.findall(r"^  (-[\w-]+)( \S)?", cperf("run", "-help").stdout, re.MULTILINE)
        words = [
            w for f, value in flags if f not in ("-cc", "-o") for w in [f, "1"][: 1 + bool(value)]
        ]
        self.assertGreater(len(words), 40)
        self.assertEqual(
            run(suite("own_main", PLAIN), *words, "--benchmark_list_tests").stdout, "Size/0\n"
        )


class Building(Case):
    def test_run_builds_a_suite_that_has_no_main(self):
        source = self.write(
            "suite.cc",
            "#include <benchmark/benchmark.h>\n"
            "void f(benchmark::State &s) { while (s.KeepRunning()) {} }\nBENCHMARK(f)->Arg(-1);\n",
        )
        words = ["-cc", "cc -O0", "--benchmark_min_time=2x", source, "--", "-lbenchmark_main"]
        done = cperf("run", *words)
        self.assertEqual(results(done.stdout)[0][:2], ("BenchmarkF/-1-1", 2))
        self.assertIn("suite.cc was built without optimization", done.stderr)

    def compile(self, cc, source, **options):
        includes = [f"-I{HEADERS}", f"-I{HEADERS.parent}"]
        return run(*cc.split(), *STRICT.split(), *includes, "-fsyntax-only", source, **options)

    def test_the_header_is_clean_under_old_and_new_standards(self):
        for cc in ("g++ -std=c++11 -fno-exceptions -fno-rtti", "clang++ -std=c++20"):
            self.compile(cc, PROGRAMS / "gbench" / "wide.cc")

    def test_a_reporter_does_not_compile(self):
        text = "#include <benchmark/benchmark.h>\nstruct Mine : benchmark::ConsoleReporter {};\n"
        done = self.compile("g++", self.write("reporter.cc", text), status=1)
        self.assertIn("ConsoleReporter", done.stderr)
