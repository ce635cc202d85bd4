"""What users stored with release 0.1.0 still opens. See tests/released/README.md."""

import csv
import json
import re
import shutil

import sampling
from pprof_file import Profile
from support import CPERF, ROOT, Case, build, by_name, cperf, results, run

STORED = ROOT / "tests" / "released" / "0.1.0"
SIDES = ("old", "new")


class Results(Case):
    def test_every_unit_of_every_line_is_compared(self):
        done = cperf("compare", "-format", "csv", "old.txt", "new.txt", cwd=STORED)
        rows = list(csv.reader(done.stdout.splitlines()))
        units = [row[1] for row in rows if row[2:3] == ["CI"]]
        work = dict(zip(units, [row for row in rows if row[:1] == ["Work"]], strict=True))
        self.assertEqual(len(work), len(results((STORED / "old.txt").read_text())[0].values))
        self.assertTrue(all(row[-1].endswith("n=6") for row in work.values()), work)
        for unit, old, new in [("B/op", 100, 300), ("instructions/op", 2150, 6150)]:
            self.assertEqual([float(work[unit][1]), float(work[unit][3])], [old, new])

    def test_they_serve_as_a_gates_baseline(self):
        gate = ["compare", "-fail-above", "instructions/op=1%", STORED / "old.txt"]
        cperf(*gate, STORED / "old.txt")
        cperf(*gate, STORED / "new.txt", status=3)

    def test_a_gate_against_todays_counts_says_to_record_the_base_again(self):
        old = (STORED / "old.txt").read_text()
        new = re.sub("(# source instructions/op:).*", r"\1 tracer user real-cpu", old)
        gate = ["-fail-above", "instructions/op=1%", STORED / "old.txt", self.write("new", new)]
        done = cperf("compare", *gate, status=3)
        self.assertIn("record the base again", done.stdout + done.stderr)


class Profiles(Case):
    def link(self, side, build_id, functions):
        """An ELF file with the profiled functions at their recorded offsets."""
        start = 0x1000
        lines = [
            f".org {offset - start}\n.type {name}, @function\n"
            f"{name}: .byte {','.join(map(str, bytes.fromhex(code)))}\n.size {name}, . - {name}\n"
            for name, offset, code in map(dict.values, functions)
        ]
        source = self.write(f"{side}.s", ".text\n" + "".join(lines))
        flags = f"-Wl,--build-id=0x{build_id},-Ttext={start:#x},-z,separate-code,-z,noexecstack"
        run("gcc", "-shared", "-nostdlib", flags, source, "-o", self.dir / side)

    def explain(self, kind):
        for side, binary in json.loads((STORED / "code.json").read_text()).items():
            self.link(side, **binary)
        paths = [shutil.copy(STORED / f"{side}.{kind}.pb.gz", self.dir) for side in SIDES]
        [found] = json.loads(cperf("explain", "-format", "json", *paths).stdout)["benchmarks"]
        return found

    def figures(self, found, unit):
        return [found["units"][unit][side] for side in SIDES]

    def test_a_count_profile_gives_its_counts(self):
        found = self.explain("count")
        old, new = self.figures(found, "instructions/op")
        self.assertBetween(old, 2000, 2010)
        self.assertAlmostEqual(new - old, 4000)
        self.assertEqual(found["findings"][0]["function"], "spin")

    def test_a_cpu_profile_gives_its_times(self):
        found = self.explain("cpu")
        self.assertEqual(found["name"], "BenchmarkSpin")
        for side, ns in zip(SIDES, self.figures(found, "ns/op"), strict=True):
            recorded = Profile(STORED / f"{side}.cpu.pb.gz").total("cpu")
            self.assertAlmostEqual(ns, recorded / 600_000, places=3)

    def test_a_heap_profile_gives_its_bytes_and_their_line(self):
        found = self.explain("heap")
        self.assertEqual(self.figures(found, "B/op"), [100, 300])
        finding = found["findings"][0]
        self.assertEqual((finding["kind"], finding["line"]), ("allocations", 15))


class BenchmarkBinary(Case):
    def setUp(self):
        super().setUp()
        self.binary = build(STORED.parent / "replay.c", STORED / "markers.s", harness=False)

    def cperf(self, command, *words):
        env = {"EXCHANGE": STORED / "exchange.txt"}
        return cperf(command, "-cpu", 1, "-benchtime", "1000x", *words, env=env)

    def work(self, *flags):
        done = self.cperf("run", "-skip", "Spin", *flags, self.binary)
        self.assertRegex(done.stderr, "Skipped.*not today")
        return by_name(done.stdout)["Work"].values

    def test_its_answers_give_the_line_that_they_gave(self):
        self.assertEqual(
            self.work("-counters", "none"),
            {"ns/op": 548.314, "MB/s": 116.721, "B/op": 100, "allocs/op": 1, "things": 7},
        )

    def test_it_is_compared(self):
        flags = ["-counters", "none", "-format", "json", "-bench", "Work", "-count", 2]
        done = self.cperf("ab", *flags, self.binary, self.binary)
        [found] = json.loads(done.stdout)["benchmarks"]
        self.assertEqual([found["units"]["B/op"][side] for side in SIDES], [100, 100])

    def test_only_what_runs_between_its_markers_is_counted(self):
        values = self.work("-counters", "instructions", "-counter-source", "model")
        self.assertAlmostEqual(values["instructions/op"], 1002, delta=0.5)

    def test_it_is_counted_when_attached_at_its_loop_too(self):
        flags = ["-cpu", 1, "-benchtime", "1000x", "-bench", "Work", "-counters", "instructions"]
        env = {"EXCHANGE": STORED / "exchange.txt"}
        done = run(*sampling.without_perf(), CPERF, "run", *flags, self.binary, env=env)
        self.assertAlmostEqual(results(done.stdout)[0].values["instructions/op"], 1002, delta=0.5)
