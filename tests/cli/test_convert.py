"""cperf convert: Criterion, libtest, Google Benchmark and hyperfine."""

import json

from support import Case, by_name, cperf, results


def times(done):
    return [(r.name.removeprefix("Benchmark"), r.values["ns/op"]) for r in results(done.stdout)]


class Criterion(Case):
    def save(self, directory, name, iters, times, throughput=None, bare=False):
        about = {"full_id": name, "throughput": throughput}
        sample = [iters, times] if bare else {"iters": iters, "times": times}
        self.write(f"{directory}/benchmark.json", json.dumps(about))
        self.write(f"{directory}/sample.json", "\ufeff" + json.dumps(sample))

    def convert(self, *flags, status=0):
        return cperf("convert", "criterion", *flags, self.dir, status=status)

    def test_epochs_pool_contiguous_samples_by_their_iterations(self):
        self.save("a/new", "a", [1, 3, 5, 5, 10], [10, 70, 50, 50, 100])
        pooled = results(self.convert("-epochs", 2).stdout)
        self.assertEqual([(r.iterations, r.values["ns/op"]) for r in pooled], [(4, 20), (20, 10)])
        self.assertEqual(len(results(self.convert().stdout)), 5)
        self.assertIn("only 5 samples", self.convert("-epochs", 6).stderr)

    def test_every_kind_of_throughput_is_decimal(self):
        for throughput, rates in [
            ({"Bytes": 500}, {"MB/s": 5000}),
            ({"BytesDecimal": 500}, {"MB/s": 5000}),
            ({"Bits": 800}, {"MB/s": 1000}),
            ({"Elements": 3}, {"elements/s": 3e7}),
            ({"ElementsAndBytes": {"elements": 1, "bytes": 8}}, {"MB/s": 80, "elements/s": 1e7}),
        ]:
            self.save("a/new", "A", [2.0], [200.0], throughput, bare=True)
            self.assertEqual(by_name(self.convert().stdout)["A"].values, {"ns/op": 100, **rates})

    def test_only_the_run_asked_for_is_read(self):
        for run, time in [("new", 1), ("base", 1), ("main", 7)]:
            self.save(f"Vec/new/{run}", "Vec/new", [1], [time])
        self.assertEqual(len(results(self.convert().stdout)), 1)
        self.assertEqual(results(self.convert("-baseline", "main").stdout)[0].values["ns/op"], 7)
        self.assertIn("base, main, new", self.convert("-baseline", "mian", status=1).stderr)

    def test_names_stay_apart_and_whole(self):
        for i, name in enumerate(["hash/SHA-256", "a b", "a_b", "x\ny"]):
            self.save(f"{i}/new", name, [1], [1])
        self.assertEqual(
            list(by_name(self.convert().stdout)), ["Hash/SHA-256-1", "A_b", "A_b#01", "X_y"]
        )

    def test_equal_names_and_names_that_look_numbered_stay_apart(self):
        for i, name in enumerate(["a#01", "a", "a", "a#02", "A"]):
            self.save(f"{i}/new", name, [1], [i + 1])
        expected = [("A#01", 1), ("A", 2), ("A#02", 3), ("A#02#01", 4), ("A#03", 5)]
        self.assertEqual(times(self.convert()), expected)

    def test_a_damaged_or_empty_tree_is_an_error(self):
        self.assertIn("no usable benchmark results", self.convert(status=1).stderr)
        self.save("a/new", "a", [1, 2], [1])
        self.assertIn("a/new: sample.json needs", self.convert(status=1).stderr)
        self.write("a/new/sample.json", "[" * 100_000)
        self.assertIn("bad JSON", self.convert(status=1).stderr)

    def test_pkg_and_cpu_join_it_with_other_languages(self):
        self.save("sum/new", "Sum/lang=rust", [1] * 6, [50] * 6)
        rust = self.convert("-pkg", "demo", "-cpu", 4, "-cpu", "Some CPU").stdout
        self.assertRegex(rust, "^goos: linux\ngoarch: .*\npkg: demo\ncpu: Some CPU\nBenchmark")
        go = rust.partition("Benchmark")[0] + "BenchmarkSum/lang=go-4 1 100 ns/op\n" * 6
        table = cperf("compare", "-col", "/lang", self.write("go.txt", go), "-", input=rust).stdout
        self.assertRegex(table, r"Sum-4 +100.00n ± 0% +50.00n ± 0% +-50.00%")


class Libtest(Case):
    RUN = """\
running 6 tests
test plain    ... ignored
test broken   ... FAILED
test fib::big ... bench:      18,794.12 ns/iter (+/- 440.25) = 5950 MB/s
test With blanks ... bench:  2835 cycles/iter (+/- 14)
test slow     ... bench:          22 ms/iter (+/- 1)
test idle     ... bench:        0.00 ns/iter (+/- 0.00)
test chatty   ... warming up
bench:           7 ns/iter (+/- 1)
{ "type": "bench", "name": "json", "median": 1.5, "deviation": 0, "mib_per_second": 9 }

test result: FAILED. 0 passed; 1 failed; 1 ignored; 4 measured
"""

    def convert(self, text, status=0):
        return cperf("convert", "libtest", self.write("run.txt", text), status=status)

    def test_results_keep_their_digits_and_units(self):
        for text in [self.RUN, "\ufeff" + self.RUN.replace("\n", "\r\n")]:
            done = self.convert(text)
            self.assertEqual(
                {name: result.values for name, result in by_name(done.stdout).items()},
                {
                    "Fib::big": {"ns/op": 18794.12, "MB/s": 5950},
                    "With_blanks": {"cycles/iter": 2835},
                    "Slow": {"ns/op": 22e6},
                    "Chatty": {"ns/op": 7},
                    "Json": {"ns/op": 1.5, "MB/s": 9},
                },
            )
            self.assertRegex(done.stderr, "broken is left out: it failed\n.*idle is left out")

    def test_repeated_runs_are_samples_but_other_targets_are_not(self):
        text = "".join(
            f"  Running benches/{target}.rs (target/release/deps/{target}-{build})\n"
            "test sum ... bench: 5 ns/iter (+/- 1)\n"
            for target, build in [("a", "1f"), ("b", "2e"), ("a", "3d")]
        )
        names = [result.name for result in results(self.convert(text).stdout)]
        self.assertEqual(names, ["BenchmarkSum", "BenchmarkSum#01", "BenchmarkSum"])

    def test_equal_names_stay_apart_without_cargos_lines(self):
        def section(*names):
            rows = [f"test {name} ... bench: 5 ns/iter (+/- 1)\n" for name in names]
            return f"running {len(rows)} tests\n{''.join(rows)}test result: ok.\n"

        for text, names in [
            (section("a", "sum") + section("b", "sum"), "A Sum B Sum#01"),
            (section("a", "sum") + section("sum", "a"), "A Sum Sum A"),
            (section("sum", "sum") * 2, "Sum Sum#01 Sum Sum#01"),
            (section("sum", "sum").replace("bench: 5", "FAILED", 1), "Sum#01"),
            ("test sum ... bench: 5 ns/iter (+/- 1)\n" * 2, "Sum Sum"),
        ]:
            self.assertEqual([name for name, _ in times(self.convert(text))], names.split())

    def test_no_result_and_a_doubtful_number_are_errors(self):
        self.assertIn("no usable", self.convert("running 0 tests\n", status=1).stderr)
        for median in ['"5"}', "NaN}", "5"]:
            done = self.convert(f'\n{{"type": "bench", "name": "a", "median": {median}', status=1)
            self.assertIn("line 2", done.stderr)
        for number in ["1,5", "1.234,567", "1 234", "nan"]:
            done = self.convert(f"\ntest a ... bench: {number} ns/iter (+/- 1)", status=1)
            self.assertIn("line 2", done.stderr)


class GoogleBenchmark(Case):
    def convert(self, *entries, context="{}", status=0):
        text = f'{{"context": {context}, "benchmarks": [{{{"}, {".join(entries)}}}]}}'
        return cperf("convert", "gbench", "-", input=text, status=status)

    def test_repetitions_are_samples_and_aggregates_are_not(self):
        done = self.convert(
            '"name": "BM_A/n:8", "run_type": "iteration", "real_time": 2, "time_unit": "us"',
            '"name": "BM_A/n:8", "real_time": 3e0, "time_unit": "ms"',
            '"name": "BM_A/n:8_median", "run_type": "aggregate", "real_time": 9',
            '"name": "BM_A/n:8_stddev", "real_time": 9',
            '"name": "BM_A_BigO", "run_type": "aggregate", "big_o": "N"',
        )
        found = [(r.name, r.values["ns/op"]) for r in results(done.stdout)]
        self.assertEqual(found, [("BenchmarkBM_A/n=8", 2e3), ("BenchmarkBM_A/n=8", 3e6)])

    def test_a_slower_benchmark_does_not_hide_behind_another_of_its_name(self):
        def side(name, second, order):
            entries = [
                f'"name": "A", "family_index": {family}, "real_time": {time + i / 10}'
                for i in range(6)
                for family, time in [(0, 900), (1, second)][::order]
            ]
            return self.write(name, self.convert(*entries).stdout)

        old, new = side("old", 100, 1), side("new", 300, -1)
        done = cperf("compare", "-fail-above", "ns/op=5%", old, new, status=3)
        self.assertRegex(done.stdout, r"A#01 .*\+199\.50%")

    def test_equal_names_stay_apart_in_every_version(self):
        one, two = '"name": "A", "real_time": 1', '"name": "A", "real_time": 2'
        mean = '"name": "A_mean", "real_time": 7, "iterations": 2'
        instance = ', "family_index": 0, "per_family_instance_index": '
        again = ', "repetition_index": 1'
        for entries, expected in [
            ([one + instance + "0", two + instance + "1"], [("A", 1), ("A#01", 2)]),
            ([one, two], [("A", 1), ("A#01", 2)]),
            ([one, one + again, two], [("A", 1), ("A", 1), ("A#01", 2)]),
            ([one, one, mean, two, two, mean], [("A", 1)] * 2 + [("A#01", 2)] * 2),
            ([one, two, two, mean], [("A", 1), ("A#01", 2), ("A#01", 2)]),
            ([mean, mean], [("A", 7), ("A#01", 7)]),
            ([one + ', "error_occurred": true', two], [("A#01", 2)]),
        ]:
            self.assertEqual(times(self.convert(*entries)), expected)

    def test_the_median_stands_in_when_there_are_only_aggregates(self):
        done = self.convert(
            '"name": "A_mean", "real_time": 5', '"name": "A_median", "real_time": 4'
        )
        self.assertEqual(results(done.stdout), [("BenchmarkA", 1, {"ns/op": 4})])
        self.assertIn("only aggregates", done.stderr)

    def test_counters_become_units_and_loose_json_is_accepted(self):
        done = self.convert(
            '"name": "NaN<a b>\x01", "iterations": 50, "real_time": 2, "cpu_time": 1, "threads": 1,'
            '"bytes_per_second": 3e6, "items_per_second": 4, "cache hits": 5, "iterations": 7,'
            '"a": NaN, "b": -NaN, "c": -Infinity, "ns/op": 99, "label": "x"'
        )
        values = {
            "ns/op": 2,
            "cpu-ns/op": 1,
            "MB/s": 3,
            "items/s": 4,
            "cache_hits": 5,
            "iterations": 7,
        }
        self.assertEqual(results(done.stdout), [(r"BenchmarkNaN<a_b>\x01", 50, values)])

    def test_time_with_threads_means_the_same_in_every_version(self):
        for version, time in [("v1.8.5", 10), ("v1.9.0", 40), ("v1.10.1", 40)]:
            entry = f'"name": "A/threads:4", "threads": 4, "real_time": {time}'
            done = self.convert(entry, context=json.dumps({"library_version": version}))
            self.assertEqual(by_name(done.stdout)["A/threads=4"].values["ns/op"], 10)

    def test_failed_and_skipped_runs_give_no_zero(self):
        done = self.convert(
            '"name": "A", "error_occurred": true, "error_message": "no disk", "real_time": 0',
            '"name": "B", "skipped": true, "skip_message": "no GPU", "real_time": 0',
            status=1,
        )
        self.assertRegex(done.stderr, "no disk\n.*no GPU\n.*no usable")
        self.assertEqual(done.stdout, "")

    def test_one_failed_repetition_fails_a_gate(self):
        run = '"name": "A", "repetition_index": {}, "real_time": 5, "error_occurred": {}'
        for name, failing in (("old.txt", None), ("new.txt", 0), ("late.txt", 7)):
            runs = [run.format(i, json.dumps(i == failing)) for i in range(8)]
            self.write(name, self.convert(*runs).stdout)
        gate = ["compare", "-fail-above", "ns/op=5%", "old.txt"]
        cperf(*gate, "old.txt", cwd=self.dir)
        for name in ("new.txt", "late.txt"):
            self.assertRegex(cperf(*gate, name, cwd=self.dir, status=3).stderr, f"{name}:\\d+")

    def test_bad_input_and_usage_name_the_cause(self):
        self.assertIn("bad JSON on line 2", self.convert('\n"name": ', status=1).stderr)
        entry = '"name": "A", "real_time": 1, "time_unit": "h"'
        self.assertIn("time_unit", self.convert(entry, status=1).stderr)
        entry = '"name": "A", "real_time": 1, "iterations": "5"'
        self.assertIn("iterations is text", self.convert(entry, status=1).stderr)
        self.assertIn("did you mean gbench", cperf("convert", "gbnch", "-", status=2).stderr)
        cperf("convert", "gbench", "-epochs", 6, "-", status=2)
        cperf("convert", "gbench", "-cpu", "1,2", "-", status=2)


class GoogleBenchmarkConsole(Case):
    HEADER = "Benchmark          Time             CPU   Iterations"

    def convert(self, *lines, status=0):
        return cperf("convert", "gbench", "-", input="\n".join(lines), status=status)

    def test_a_row_gives_the_digits_that_it_prints(self):
        row = (
            "BM_A<int, 2>/n:8   4.80 us   2.09 us   1161 bytes_per_second=2G/s cache hits=1.5k "
            "inverse=3.5ns items_per_second=2.5M/s pages=4Ki tiny=-400u undefined=-nan n=5 words"
        )
        values = {"ns/op": 4800, "cpu-ns/op": 2090, "MB/s": 2147.483648, "cache_hits": 1500}
        values |= {"inverse": 3.5e-9, "items/s": 2.5e6, "pages": 4096, "tiny": -4e-4}
        coloured = "\033[0;32m" + row.replace("1161", "\033[m\033[0;36m1161\033[m")
        for text in (row, coloured, " ".join(row.split()) + "\r\n"):
            done = self.convert("set up in 5 ms", self.HEADER + " UserCounters...", text)
            self.assertEqual(results(done.stdout), [("BenchmarkBM_A<int,_2>/n=8", 1161, values)])

    def test_tabular_counters_take_their_names_from_the_header(self):
        done = self.convert(
            self.HEADER + " bytes_per_second calls per item       rate",
            "A               5.00 ns         5.00 ns           10            1Mi/s              7"
            "       2k/s 12 apples",
            self.HEADER,
            "B               5.00 ns         5.00 ns           10 12 apples",
            "C                  5 ns            5 ns           10       1MB/s   2k items/s",
        )
        self.assertEqual(
            [dict(list(line.values.items())[2:]) for line in results(done.stdout)],
            [
                {"MB/s": 1.048576, "calls_per_item": 7, "rate": 2000},
                {},
                {"MB/s": 1.048576, "items/s": 2048},
            ],
        )

    def test_only_runs_that_worked_are_samples(self):
        done = self.convert(
            *["A  1 ns  1 ns  50", "A  2 ns  2 ns  50"],
            *[f"A_{name}  9 ns  9 ns  2" for name in ("mean", "median", "stddev")],
            *["A_cv  4.4 %  4.4 %  2", "A_max  9 ns  9 ns  2", "A_BigO  3.5 N  3.5 N"],
            *["A  3 ns  3 ns  70", "B_mean  4 ns  4 ns  60", "B_median  5 ns  5 ns  40"],
            *["C  ERROR OCCURRED: 'no disk'", "D  SKIPPED: 'no GPU'", "E  0.000 ms  0.000 ms  9"],
        )
        expected = [("A", 1), ("A", 2), ("A#01", 3), ("B_mean", 4), ("B_median", 5)]
        self.assertEqual(times(done), expected)
        self.assertRegex(done.stderr, "failed: no disk\n.*skipped: no GPU\n.*E is left out")

    def test_concatenated_runs_are_samples(self):
        table = [self.HEADER, "A  1 ns  1 ns  50", "A  2 ns  2 ns  60"]
        for context in ([], ["Running ./a", "Run on (2 X 2600 MHz CPU s)"]):
            self.assertEqual(
                times(self.convert(*(context + table) * 2)), [("A", 1), ("A#01", 2)] * 2
            )

    def test_a_damaged_row_and_csv_name_the_cause(self):
        for row in ("A    4.80 ns    4.", "A  4 ns  4 ns", "A  4,80 ns  4,80 ns  9"):
            self.assertIn("line 2", self.convert(self.HEADER, row, status=1).stderr)
        done = self.convert("name,iterations,real_time", '"A",1,1', status=1)
        self.assertRegex(done.stderr, "CSV.*--benchmark_format=json")
        done = self.convert("hello", "{", '  "benchmarks": [', status=1)
        self.assertIn("other text before the JSON", done.stderr)


class Hyperfine(Case):
    def convert(self, *entries, status=0):
        text = json.dumps({"results": [{"times": [1], **entry} for entry in entries]})
        return cperf("convert", "hyperfine", "-", input=text, status=status)

    def test_each_run_is_a_line_and_each_parameter_a_key(self):
        done = self.convert(
            *[
                {"command": f"bzip2 -{n} a/b", "times": t, "parameters": {"f": "a/b", "n": n}}
                for n, t in [("2", [0.5, 0.001234567]), ("1", [2])]
            ]
        )
        name = "Bzip2_-{n}_{f}/f=a_b/n="
        self.assertEqual(times(done), [(name + "2", 5e8), (name + "2", 1234567), (name + "1", 2e9)])

    def test_failed_runs_are_left_out_and_equal_commands_stay_apart(self):
        done = self.convert(
            {"command": "a", "exit_codes": [1]},
            {"command": "a", "times": [1, 2, 3], "exit_codes": [None, 0, 2]},
            {"command": " A "},
        )
        self.assertEqual(times(done), [("A#01", 2e9), ("A#02", 1e9)])
        self.assertIn("2 of 3 runs of BenchmarkA#01 are left out", done.stderr)
        self.convert({"command": "a", "exit_codes": [1]}, status=1)

    def test_failed_runs_fail_a_gate_on_time(self):
        for name, codes in (("old.txt", [0] * 8), ("new.txt", [0] * 6 + [1, None])):
            done = self.convert({"command": "a", "times": [1] * 8, "exit_codes": codes})
            (self.dir / name).write_text(done.stdout)
        gate = ["-fail-above", "ns/op=5%", "old.txt", "new.txt"]
        done = cperf("compare", *gate, cwd=self.dir, status=3)
        self.assertRegex(done.stderr, r"A: failures/op went from .* to (0\.25|250\.0m)")

    def test_secrets_reach_no_name_and_no_note(self):
        runs = {"times": [1, 1], "exit_codes": [0, 1]}
        done = self.convert(
            {"command": "db --password=hunter2 -j4", "parameters": {"j": "4"}, **runs},
            {"command": "db --password=xtiger", "parameters": {"p": "tiger"}, **runs},
            {"command": "named", "parameters": {"API_KEY": "sesame"}, **runs},
            {"command": "curl 'http://localhost/a?sig=swordfish'", **runs},
        )
        self.assertNotRegex(done.stdout + done.stderr, "hunter2|tiger|sesame|swordfish")
        self.assertEqual(len(dict(times(done))), 4)
        self.assertRegex(times(done)[0][0], r"^Db_--password=.*_-j\{j\}/j=4$")

    def test_bad_input_names_the_cause(self):
        for entry, cause in [
            ({}, "no command"),
            ({"command": "a", "times": ["1"]}, "run 1 is not a number"),
            ({"command": "a", "exit_codes": []}, "equally long"),
            ({"command": "a", "parameters": {str(i): "" for i in range(65)}}, "limit of 64"),
        ]:
            self.assertIn(cause, self.convert(entry, status=1).stderr)
        done = cperf("convert", "hyperfine", "-", input="command,mean\na,1\n", status=1)
        self.assertIn("--export-json", done.stderr)
