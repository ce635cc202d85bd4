"""cperf compare on runs that went wrong, on the events of `go test -json`, and as JSON."""

import json

from support import Case, cperf

GATE = ("-fail-above", "ns/op=5%")
HEAD = "goos: linux\npkg: store\n"


def results(name, ns=200, more="", count=6):
    return "".join(f"Benchmark{name}-8   \t  1000\t  {ns + i} ns/op{more}\n" for i in range(count))


GOOD = HEAD + results("Get")  # eight lines


def event(package, action="output", **more):
    return json.dumps({"Time": "2024-05-01T10:00:00Z", "Action": action, "Package": package} | more)


def events(package, text):
    """As `go test -json` gives them, with a name apart from its figures."""
    pieces = text.replace("   \t", "   \t\0").replace("\n", "\n\0").split("\0")
    printed = [event(package, Output=piece) for piece in pieces if piece]
    return [event(package, "start"), *printed, event(package, "pass")]


class Files(Case):
    def compare(self, old, new, *flags, status=0):
        (self.dir / "old.txt").write_bytes(old.encode())
        (self.dir / "new.txt").write_bytes(new.encode())
        return cperf("compare", *flags, "old.txt", "new.txt", cwd=self.dir, status=status)

    def failures(self, old, new, *flags):
        done = self.compare(old, new, *GATE, "-format", "json", *flags, status=3)
        return json.loads(done.stdout)["gate"]["failures"]


class LostResults(Files):
    SPLIT = "BenchmarkPut-8 has a result line that other output split"
    CUT = "BenchmarkPut-8 has a result line that was cut off"
    ENDINGS = (
        ("--- FAIL: BenchmarkPut\n    a_test.go:4: full\nFAIL\n", "9: BenchmarkPut failed"),
        ("    --- FAIL: BenchmarkPut/a\n--- FAIL: BenchmarkPut\n", "9: BenchmarkPut/a failed"),
        ("BenchmarkPut-8   \t--- FAIL: BenchmarkPut-8\nFAIL\n", "9: BenchmarkPut-8 failed"),
        ("--- FAIL: TestPut (0.00s)\nFAIL\nFAIL\tstore\t0.1s\nFAIL\n", "9: TestPut failed"),
        ("panic: boom\n\ngoroutine 1 [running]:\nFAIL\tstore\t0.1s\n", "9: the run crashed"),
        ("BenchmarkPut\nfatal error: out of memory\n", "10: BenchmarkPut crashed"),
        ("FAIL\n", "9: the run failed"),
        ("loading--- FAIL: BenchmarkPut\n", "9: BenchmarkPut failed"),
        ("\033[31m--- FAIL: BenchmarkPut\033[0m\n", "9: BenchmarkPut failed"),
        ("SIGSEGV: segmentation violation\nPC=0x1 m=0\n", "9: the run crashed"),
        ("SIGILL: illegal instruction\nPC=0x1 m=0\n", "10: the run crashed"),
        ("...panic: boom\n\ngoroutine 1 [running]:\n", "11: the run crashed"),
        ("BenchmarkPut\nsignal: killed\n", "10: BenchmarkPut crashed"),
        ("exit status 2\n", "9: the run crashed"),
        (event("store", "fail") + "\n", "9: the run failed"),
        (
            "BenchmarkPut-8   \tx\0y\n  1000\t  5 ns/op\n" * 2,
            "10: the run has a result line that other output split",
        ),
        (
            '{"a":1}BenchmarkPut-8   \t  1000\t  5 B/op\n',
            "9: BenchmarkPut-8 has a result line that starts with other output",
        ),
        ("PASS\nok  \tstore\t1s\nFAIL\tother [build failed]\nFAIL\n", "11: other failed"),
        ("BenchmarkPut-8   \tpanic: boom\nFAIL\n", "9: BenchmarkPut-8 crashed"),
        ("BenchmarkPut-8   \topened\n  1000\t  5 ns/op\n" * 6, "9: " + SPLIT),
        ("BenchmarkPut-8    opened\n  1000    5 ns/op\n", "9: " + SPLIT),
        ("BenchmarkPut-8   \t3 files\n  1000\t  5 ns/op\n", "9: " + SPLIT),
        ("BenchmarkPut-8   \t\n", "9: " + CUT),
        ("BenchmarkPut-8   \t  1000\t  15\n", "9: " + CUT),
        (
            "..." + results("Put", count=1),
            "9: BenchmarkPut-8 has a result line that starts with other output",
        ),
    )

    def test_each_fails_the_gate_once_by_name_file_and_line(self):
        for ending, expected in self.ENDINGS:
            with self.subTest(ending):
                self.assertEqual(self.failures(GOOD, GOOD + ending), ["new.txt:" + expected])

    def test_without_a_gate_or_in_the_old_file_each_is_a_warning(self):
        for ending, expected in self.ENDINGS:
            with self.subTest(ending):
                self.assertIn(
                    "Warning: new.txt:" + expected, self.compare(GOOD, GOOD + ending).stderr
                )
                done = self.compare(GOOD + ending, GOOD, *GATE)
                self.assertIn("Warning: old.txt:" + expected, done.stderr)

    def test_a_last_line_is_whole_or_fails_wherever_it_is_cut(self):
        line = results("Get", count=1).rstrip()
        for length in range(len("Benchmark"), len(line)):
            with self.subTest(line[:length]):
                failure = self.failures(GOOD, GOOD + line[:length])[0]
                self.assertRegex(failure, "^new.txt:9: Benchmark.* cut off")
        self.assertNotIn("Warning", self.compare(GOOD, GOOD + line, *GATE).stderr)

    def test_what_a_healthy_run_prints_is_no_failure(self):
        chatter = (
            "=== RUN   BenchmarkGet\nBenchmarkGet\nBenchmarkGet: warming up\nBenchmarking\tnow\n"
            "BenchmarkGet 3 workers\n--- SKIP: BenchmarkPut\n    a_test.go:4: FAIL is expected\n"
            "exit status 1\n    a_test.go:5: --- FAIL: TestChild\n"
            'FAILOVER done\n{"Action": "login"}\n{ no JSON\n# BenchmarkOld\t1\t5 ns/op\n'
        )
        done = self.compare(GOOD, HEAD + chatter + results("Get") + "PASS\n", *GATE)
        self.assertNotIn("Warning", done.stderr)

    def test_a_filter_excuses_only_what_it_surely_leaves_out(self):
        new = GOOD + "--- FAIL: BenchmarkPut\nFAIL\nexit status 1\nFAIL\tstore\t1s\nFAIL\n"
        for query in (".name:Get", "-.name:Put .unit:ns/op"):
            self.assertNotIn("Warning", self.compare(GOOD, new, *GATE, "-filter", query).stderr)
        self.compare(GOOD, new, *GATE, "-row", ".name@(Get)")
        for query in (".unit:ns/op", "-.unit:B/op", "pkg:store"):
            self.assertEqual(len(self.failures(GOOD, new, "-filter", query)), 1)
        self.assertEqual(len(self.failures(GOOD, GOOD + "FAIL\n", "-filter", ".name:Get")), 1)
        first = "--- FAIL: BenchmarkPut\n" + GOOD
        self.assertEqual(len(self.failures(GOOD, first, "-filter", "pkg:store")), 1)

    def test_a_parent_is_excused_with_its_failed_child(self):
        rest = results("Put/b")
        new = GOOD + "--- FAIL: BenchmarkPut/impl=a\n" + rest + "--- FAIL: BenchmarkPut\nFAIL\n"
        self.compare(GOOD + rest, new, *GATE, "-filter", "-/impl:a")

    def test_a_file_of_nothing_but_a_failure(self):
        new = "--- FAIL: BenchmarkGet\nFAIL\n"
        self.assertIn("new.txt:1: BenchmarkGet failed", self.failures(GOOD, new))
        self.assertIn("new.txt:1: BenchmarkGet failed", self.compare(GOOD, new, status=1).stderr)


def served(*rates):
    return "".join(f"BenchmarkHTTP 9 100 ns/op {rate} failures/op\n" for rate in rates)


class FailureRates(Files):
    RISE = "HTTP: failures/op went from"

    def test_a_rise_fails_a_gate_on_another_unit(self):
        for old, new, flags in [
            (served(*[0] * 6), served(*[0.9] * 6), ()),
            (served(*[0] * 6), served(*[0.9] * 6), ("-filter", ".unit:ns/op")),
            (served(*[0] * 6), served(0, 0, 0, 0, 0, 0.01), ()),
            (served(0.1), served(0.2), ()),
            ("BenchmarkHTTP 9 100 ns/op\n" * 6, served(*[0.5] * 6), ()),
        ]:
            with self.subTest(new=new, flags=flags):
                self.assertEqual(sum(self.RISE in f for f in self.failures(old, new, *flags)), 1)

    def test_a_fall_noise_and_an_allowed_rise_pass(self):
        self.compare(served(*[0.5] * 6), served(*[0] * 6), *GATE)
        self.compare(served(*[0.1] * 6), served(*[0.1] * 7), *GATE)
        self.compare(served(*[0.1, 0.3] * 3), served(*[0.11, 0.3] * 3), *GATE)
        old, new = served(*[0] * 6), served(*[0.01] * 6)
        self.compare(old, new)
        self.compare(old, new, "-fail-above", "failures/op=0.02")
        self.assertEqual(len(self.failures(old, new, "-fail-above", "failures/op=0.005")), 1)


class GoEvents(Files):
    A = "goos: linux\npkg: a\n" + results("Get") + results("Put", 50) + "PASS\nok  \ta\t1s\n"
    B = "goos: linux\npkg: b\n" + results("Get", 900) + results("Put", 7) + "PASS\nok  \tb\t1s\n"

    def test_events_give_what_the_text_gives(self):
        plain = self.A + self.B
        expected = self.compare(plain, plain, *GATE)
        a, b = events("a", self.A), events("b", self.B)
        mixed = [line for pair in zip(a, b, strict=True) for line in pair]
        build = ["# a", "a.c:1: unused", '{"Action":"build-output","Output":"pkg: x\\n"}']
        for text in (
            "\n".join(a + b) + "\n",
            "\n".join(mixed),
            "\n".join(mixed[:9] + build + mixed[9:-2]),
            "\ufeff" + "\r\n".join(mixed) + "\r\n",
        ):
            done = self.compare(plain, text, *GATE)
            self.assertEqual((done.stdout, done.stderr), (expected.stdout, expected.stderr))

    def test_messages_name_the_line_of_the_event(self):
        lines = events("store", GOOD + "BenchmarkPut-8   \topened\n  1000\t  5 ns/op\n")
        number = next(i for i, line in enumerate(lines, 1) if "BenchmarkPut" in line)
        self.assertEqual(
            self.failures(GOOD, "\n".join(lines)), [f"new.txt:{number}: {LostResults.SPLIT}"]
        )
        self.assertEqual(
            self.failures(GOOD, "\n".join(lines[:number])), [f"new.txt:{number}: {LostResults.CUT}"]
        )
        (failure,) = self.failures(GOOD, "\n".join(lines[:number])[:-20])
        self.assertRegex(failure, f"^new.txt:{number}: .*JSON event that is cut off")


class Json(Files):
    def test_it_has_the_shape_of_a_paired_run(self):
        old = "# flags: -O2\n" + HEAD + results("Get", 100, " 0 B/op", 7) + results("Gone", count=1)
        new = "# flags: -O3\n" + HEAD + results("Get", 203, " 8 B/op", 7) + "FAIL\n"
        report = json.loads(self.compare(old, new, "-format", "json").stdout)
        get, gone = report["benchmarks"]
        time, size = get.pop("units").values()
        self.assertEqual(
            get,
            {"name": "BenchmarkGet", "cpu": 8, "old": "old.txt", "new": "new.txt"}
            | {"config": {"goos": "linux", "pkg": "store"}, "status": "compared"}
            | {"notes": [], "warnings": []},
        )
        self.assertAlmostEqual(time.pop("p"), 2 / 3432)  # two of the ways to pick 7 from 14
        self.assertEqual(
            time,
            {"old": 103, "new": 206, "change": 1, "low": None, "high": None}
            | {"significant": True, "samples": [7, 7]},
        )
        self.assertEqual((size["new"], size["change"]), (8, None))
        self.assertEqual((gone["status"], gone["side"]), ("one-sided", "old"))
        self.assertIn("ns/op in old: need >= 6 samples", gone["notes"][0])
        self.assertIn('has flags "-O2"', report["notes"][0])
        self.assertIn("new.txt:11: the run failed", report["warnings"][0])
        self.assertNotIn("gate", report)
