"""cperf compare: its tables, what it says beyond benchstat, and its gate."""

import csv
import io
import random

from support import Case, cperf


def lines(name, values, count=6, spread=0.001):
    """Result lines whose values rise from those given, by `spread` of them a line."""
    return "".join(
        f"Benchmark{name} 100 "
        + " ".join(f"{value * (1 + spread * i):.10g} {unit}" for unit, value in values.items())
        + "\n"
        for i in range(count)
    )


def timed(name, ns, **options):
    return lines(name, {"ns/op": ns}, **options)


class Comparison(Case):
    def compare(self, old, new, *flags, status=0):
        self.write("old.txt", old)
        self.write("new.txt", new)
        return cperf("compare", *flags, "old.txt", "new.txt", cwd=self.dir, status=status)

    def rows(self, text, *flags):
        done = cperf("compare", "-format", "csv", *flags, "-", input=text)
        return list(csv.reader(io.StringIO(done.stdout)))


class Tables(Comparison):
    OLD = "goos: linux\n" + timed("Sum-8", 1000) + timed("Sort-8", 20, count=3)
    NEW = "goos: linux\n" + timed("Sum-8", 900) + timed("Sort-8", 30, count=3)
    GRID = "".join(
        lines(f"Sum/n={n}/impl={impl}-8", {"ns/op": ns, "B/op": 8}, spread=0)
        for n, impl, ns in [
            ("1Mi", "loop", 4),
            ("1Mi", "simd", 2),
            ("20", "loop", 8),
            ("3k", "simd", 1),
        ]
    )

    def test_text_is_laid_out_as_benchstat_does(self):
        self.assertEqual(
            self.compare(self.OLD, self.NEW).stdout,
            """\
goos: linux
        │    old.txt     │                new.txt                 │
        │     sec/op     │    sec/op      vs base                 │
Sum-8     1002.5n ± 0%     902.2n ± 0%    -10.00% (p=0.002 n=6)
Sort-8     20.02n ±  ∞ ¹   30.03n ±  ∞ ¹        ~ (p=0.100 n=3) ²
geomean    141.7n          164.6n         +16.19%
¹ need >= 6 samples for confidence interval at level 0.95
² need >= 4 samples to detect a difference at alpha level 0.05
""",
        )

    def test_csv_puts_footnotes_on_standard_error_by_cell(self):
        done = self.compare(self.OLD, self.NEW, "-format", "csv")
        self.assertIn(
            "\nSum-8,1.0025000000000001e-06,0%,9.0225e-07,0%,-10.00%,p=0.002 n=6\n", done.stdout
        )
        self.assertIn(
            "F5: need >= 4 samples to detect a difference at alpha level 0.05", done.stderr
        )

    def test_files_as_people_save_them_read_as_clean_ones(self):
        clean = self.compare(self.OLD, self.NEW).stdout
        for form in [
            self.NEW.replace("\n", "\r\n"),
            self.NEW.replace("\n", "\r"),
            "\ufeff" + self.NEW,
            self.NEW.rstrip(),
            self.NEW.replace("\n", "\n2031/01/02 log: x\n    BenchmarkSum-8 1 5 ns/op\n\n"),
            self.NEW.replace("\n", "\n" + "x" * 100_000 + "\n\0\0\n"),
        ]:
            done = self.compare(self.OLD, form)
            self.assertEqual((done.stdout, done.stderr), (clean, ""))

    def test_projections_order_rows_and_columns(self):
        rows = self.rows(
            self.GRID, "-row", "/n@num", "-col", "/impl@(simd loop)", "-filter", ".unit:ns/op"
        )
        self.assertEqual(rows[0][1:4], ["simd", "", "loop"])
        self.assertEqual([row[0] for row in rows[2:]], ["20", "3k", "1Mi", "geomean"])
        self.assertEqual(rows[4][5], "+100.00%")

    def test_filters_bind_not_then_and_then_or(self):
        for query, kept in [
            ("/n:20 OR /n:1Mi /impl:simd", ["1Mi simd", "20 loop"]),
            ("-/impl:loop AND -(/n:3k)", ["1Mi simd"]),
            ('/n:("20" OR /^3/) /gomaxprocs:8', ["20 loop", "3k simd"]),
        ]:
            rows = self.rows(self.GRID, "-row", "/n,/impl", "-filter", f"({query}) .unit:B/op")
            self.assertEqual([row[0] for row in rows[2:-1]], kept)

    def test_a_cell_that_mixes_benchmarks_says_so_unless_ignored(self):
        self.assertIn(
            "vary in .fullname", self.compare(self.GRID, self.GRID, "-row", ".name").stdout
        )
        done = self.compare(self.GRID, self.GRID, "-row", ".name", "-ignore", "/n,/impl")
        self.assertNotIn("vary", done.stdout)

    def test_labels_name_columns_and_equal_ones_pool(self):
        for name in ["a b.txt", "n=1.txt"]:
            self.write(name, timed("A", 5))
        words = ["x=a b.txt", "x=a b.txt", "n=1.txt", "n=1.txt"]
        done = cperf("compare", "-format", "csv", *words, cwd=self.dir)
        self.assertRegex(done.stdout, r"^,x,,n=1.txt#0,,,,n=1.txt#1,")
        self.assertIn("n=12+6", done.stdout)

    def test_a_zero_stays_in_the_table_of_its_unit(self):
        rows = self.rows("BenchmarkA 1 0 ns/op\nBenchmarkA 1 4 ns/op\n")
        self.assertEqual((len(rows), rows[2][:2]), (4, ["A", "2e-09"]))

    def test_equal_distributions_are_flagged_no_more_often_than_alpha(self):
        draw = random.Random(1).randrange
        old, new = (
            "".join(
                f"BenchmarkB{i} 1 {100 + draw(4)} ns/op\n" for i in range(2000) for _ in range(n)
            )
            for n in (9, 3)
        )
        rows = self.compare(old, new, "-format", "csv").stdout.splitlines()[2:-1]
        self.assertBetween(sum(",~," not in row for row in rows) / 2000, 0.001, 0.05)

    def test_names_stay_text_in_markdown_and_csv(self):
        name = 'A|<b>*x*_[y](z),"`@me'
        sides = timed(name, 1), timed(name, 2)
        done = self.compare(*sides, "-format", "markdown", "-fail-above", "ns/op=0", status=3)
        escaped = r'A\|&lt;b&gt;\*x\*\_\[y\](z),"\`@&#8288;me'
        self.assertIn(
            f"\n| {escaped} | sec/op | 1.002n ± 0% | 2.005n ± 0% | **+100.00%** (", done.stdout
        )
        self.assertIn(f"**Gate failed** (ns/op=0):\n- {escaped}: sec/op went", done.stdout)
        self.assertEqual(self.rows(sides[0])[2][0], name)


class BadInput(Comparison):
    def test_a_file_that_gives_nothing_is_an_error(self):
        for content, cause in [
            ("", "new.txt has no benchmark results"),
            ("PASS\n", "new.txt has no benchmark results"),
            (timed("A", 1).encode("utf-16"), "UTF-16"),
            ("x" * (17 << 20), "line 1 is longer than the limit"),
            ("".join(f"k{i}: v\n" for i in range(1001)), "new.txt:1001: more config keys"),
        ]:
            done = self.compare(timed("A", 1), content, status=1)
            self.assertIn(cause, done.stderr)
            self.assertEqual(done.stdout, "")
        self.assertIn("cannot open absent.txt", cperf("compare", "absent.txt", status=1).stderr)
        self.compare(timed("A", 1), timed("A", 1), "-filter", ".name:B", status=1)

    def test_a_bad_line_is_reported_and_reading_goes_on(self):
        done = self.compare(
            timed("A", 1), "BenchmarkA 1 5\nBenchmarkA 1 NaN ns/op\n" + timed("A", 1)
        )
        self.assertRegex(done.stderr, "new.txt:1: missing units\nnew.txt:2: ns/op is not a finite")
        self.assertIn("n=6)", done.stdout)

    def test_bad_flags_are_wrong_usage(self):
        for flag, values in {
            "-filter": ["", "Sum", "a:(b", "a:/(/", "a:/*/", 'a:"b', ".config:x", "(" * 5000],
            "-row": ["a@size", "a@()", ".unit", ".config@(a)", ",a"],
            "-alpha": ["2", "nan"],
            "-format": ["html"],
            "-fail-above": ["", "ns/op", "ns/op=-1%", "ns/op=2x", "ns/op=1,sec/op=2", "a=1 b=2"],
        }.items():
            for value in values:
                self.assertIn(flag, cperf("compare", flag, value, "-", status=2).stderr)
        cperf("compare", status=2)


class Remarks(Comparison):
    def test_config_that_separates_files_is_named_with_the_flag(self):
        body = "".join(f"pkg: {pkg}\n" + timed("A", 1) for pkg in "pq")
        sides = "commit: a\nhost: x\n" + body, "commit: b\nhost: y\n" + body
        self.assertRegex(
            self.compare(*sides).stderr, r'commit \("a" and "b"\).*-ignore commit,host\n'
        )
        self.assertIn("-ignore host,commit\n", self.compare(*sides, "-ignore", "host").stderr)
        self.assertEqual(self.compare(*sides, "-ignore", "commit,host").stderr, "")

    def test_differing_cpu_counts_are_named_with_the_flag(self):
        self.assertIn("-ignore /gomaxprocs", self.compare(timed("A-8", 1), timed("A", 1)).stderr)

    def test_a_significant_change_of_time_is_split_by_the_counters(self):
        for counters, split in [
            (
                {"instructions/op": 919, "cycles/op": 880},
                "-8.1% instructions, +4.4% instructions a cycle",
            ),
            (
                {"instructions/op": 1000, "est-cycles/op": 880},
                "+0.0% instructions, +13.6% estimated instructions a cycle",
            ),
            ({"instructions/op": 440}, "-56.0% instructions, -50.0% instructions a second"),
            ({"cycles/op": 1000}, "+0.0% cycles, +13.6% cycles a second"),
        ]:
            before = dict.fromkeys(["ns/op", *counters], 1000)
            old = lines("A", before) + lines("Same", before)
            new = lines("A", {"ns/op": 880, **counters}) + lines("Same", before)
            self.assertEqual(
                self.compare(old, new).stdout.split("\n\n")[-1], f"A: -12.0% time: {split}\n"
            )

    def test_the_same_binary_and_another_compiler_are_noted(self):
        old, new = (
            f"# build-id: 12ab\n# compiler: {cc}\n" + timed("A", 1) for cc in ["gcc", "clang"]
        )
        notes = self.compare(old, new).stderr
        self.assertIn("old.txt and new.txt were made by the same binary (build id 12ab)", notes)
        self.assertIn('old.txt has compiler "gcc", and new.txt has "clang"', notes)


class Gate(Comparison):
    def gate(self, limits, old, new, status):
        return self.compare(old, new, "-fail-above", limits, status=status).stderr

    def test_only_a_worsening_beyond_the_limit_trips(self):
        for limit, old, new, status in [
            ("ns/op=2%", 100, 103, 3),
            ("ns/op=2%", 100, 102, 0),
            ("ns/op=2%", 100, 50, 0),
            ("ns/op=5", 1000, 1006, 3),
            ("ns/op=5", 1000, 1005, 0),
            ("MB/s=10%", 100, 80, 3),
            ("MB/s=10%", 100, 125, 0),
            ("est-insn/cycle=1%", 3, 2, 3),
            ("allocs/op=0", 0, 0.5, 3),
            ("allocs/op=50%", 0, 1, 3),
            ("allocs/op=0", 0, 0, 0),
            ("score=5%", 100, 90, 3),
            ("score=5%", 100, 110, 3),
            ("score=5%", 100, 101, 0),
        ]:
            unit = limit.split("=")[0]
            with self.subTest(limit=limit, new=new):
                self.gate(limit, *(lines("A", {unit: x}, spread=0) for x in (old, new)), status)

    def test_a_change_that_is_not_significant_passes(self):
        self.gate("sec/op=1%", timed("A", 100, spread=0.2), timed("A", 105, spread=0.2), 0)

    def test_a_unit_line_says_which_way_is_better(self):
        old = "Unit hits/op better=higher\n" + lines("A", {"hits/op": 10})
        self.gate("hits/op=1%", old, lines("A", {"hits/op": 20}), 0)
        self.gate("hits/op=1%", old, lines("A", {"hits/op": 5}), 3)

    def test_too_few_samples_fail_unless_the_unit_is_exact(self):
        few = timed("A", 100, count=3, spread=0)
        self.assertIn("need >= 4 samples", self.gate("ns/op=2%", few, few, 3))
        self.gate("ns/op=2%", "Unit ns/op assume=exact\n" + few, few, 0)

    def test_what_is_missing_fails(self):
        a, b = timed("A", 1), timed("B", 1)
        self.assertIn("no side reports it", self.gate("ns/op=1%,B/op=0", a, a, 3))
        self.assertIn(
            "B: ns/op cannot be judged: it is missing from new.txt",
            self.gate("ns/op=1%", a + b, a, 3),
        )
        self.assertIn("missing from old.txt", self.gate("ns/op=1%", a, a + b, 3))
        self.assertIn("-ignore commit", self.gate("ns/op=1%", "commit: 1\n" + a, a, 3))
        cperf("compare", "-fail-above", "ns/op=1%", "-", input=a, status=3)

    def test_every_benchmark_needs_the_unit_unless_it_is_filtered_out(self):
        both = timed("A", 1) + lines("B", {"ns/op": 1, "MB/s": 5})
        self.assertIn("A: MB/s cannot be judged", self.gate("MB/s=1%", both, both, 3))
        done = self.compare(both, both, "-fail-above", "MB/s=1%", "-filter", "-.name:A")
        self.assertIn("Gate passed (MB/s=1%) on 1 comparison", done.stderr)

    def test_a_stand_in_does_not_satisfy_a_limit_on_the_real_counter(self):
        real, estimated = lines("A", {"cycles/op": 9}), lines("A", {"est-cycles/op": 9})
        self.assertIn(
            "Warning: new.txt has est-cycles/op", self.gate("cycles/op=1%", real, estimated, 3)
        )
        both = estimated + lines("B", {"cycles/op": 9})
        self.assertIn("it has est-cycles/op instead", self.gate("cycles/op=1%", both, both, 3))

    def test_counts_on_the_real_and_the_fixed_cpu_fail(self):
        real, fixed = (
            f"# source instructions/op: tracer user {cpu}\n" + lines("A", {"instructions/op": 9})
            for cpu in ["real-cpu", "fixed-cpu"]
        )
        self.assertIn("same -counter-source", self.gate("instructions/op=1%", real, fixed, 3))
        self.gate("instructions/op=1%", fixed, fixed, 0)

    def test_a_base_with_a_stand_in_is_to_be_recorded_again(self):
        old, new = (lines("A", {"ns/op": 1, unit: 9}) for unit in ["sim-work/op", "work/op"])
        for unit in "sim-work/op", "work/op":
            self.assertIn("record the base again", self.gate(f"{unit}=1%", old, new, 3))

    def test_counts_of_a_pmu_and_of_the_tracer_warn_and_fail(self):
        old, new = (
            f"# source instructions/op: {source}\n" + lines("A", {"instructions/op": 9})
            for source in ["pmu user", "tracer user"]
        )
        self.assertRegex(
            self.compare(old, new).stderr, "Warning: .*pmu in old.txt.*tracer in new.txt"
        )
        self.gate("instructions/op=1%", old, new, 3)
        self.gate("instructions/op=1%", old + new, new, 3)
        self.gate("instructions/op=1%", new, new, 0)
