"""cperf compare against the real benchstat, on seeded random files and flags."""

import csv
import io
import math
import random
import shutil
import unittest

from support import Case, cperf, run

UNITS = ["ns/op", "MB/s", "B/op", "allocs/op", "cpu-ns/op", "size-bytes", "hits"]
FLAGS = [
    [],
    ["-ignore", "pkg,note"],
    ["-table", "pkg", "-alpha", "0.01", "-confidence", "0.9"],
    ["-col", "/impl", "-confidence", "0.99"],
    ["-col", ".file,/impl@alpha", "-row", ".name,/n@num"],
    ["-col", "/impl@(simd loop)", "-table", "/n@num,.config", "-alpha", "0.2"],
    ["-row", ".name", "-ignore", "/gomaxprocs"],
    ["-row", "/n", "-col", "note", "-table", ""],
    ["-row", ".fullname@alpha", "-col", ".name", "-ignore", ".config"],
    ["-filter", "-/impl:loop OR /n:(20 OR /i$/)"],
    ["-filter", '-(.name:"Sort" AND pkg:a) -.unit:(MB/s OR /^cpu/)'],
]


def random_files(draw, tied):
    """Samples with ties all have one size, since benchstat's p is wrong for others."""
    names = [
        f"{base}/n={n}/impl={impl}{draw.choice(['', '-8'])}"
        for base in ["Sum", "Sort", "Süß"]
        for n in ["20", "3k", "1Mi", "any"]
        for impl in ["loop", "simd"]
    ]
    names = draw.sample(names, draw.randint(4, 8))
    units = draw.sample(UNITS, draw.randint(1, 3))
    centers = {(name, unit): 10 ** draw.uniform(-2, 9) for name in names for unit in units}
    count = draw.choice([1, 3, 4, 6, 10, 15, 26, 40])
    for _ in range(draw.randint(2, 3)):
        text = "Unit size-bytes assume=exact\ngoos: linux\n"
        for i, name in enumerate(names):
            if i % 3 == 0:
                text += f"pkg: {'abc'[i // 3]}\nnote: {draw.choice(['', '', '', 'x'])}\n"
            shift = draw.choice([0, 0, 1, 5])
            for _ in range(count if tied else draw.choice([0, count, count, draw.randint(1, 60)])):
                text += f"Benchmark{name} 100"
                for unit in units:
                    noise = draw.randint(0, 6) if tied else draw.gauss(0, 3)
                    text += f" {centers[name, unit] * (1 + (shift + noise) / 100)!r} {unit}"
                text += "\n"
        yield text + f"BenchmarkLast/n=20/impl=simd 1 {draw.random()!r} ns/op\n"


def footnotes(text):
    """Without cperf's own notes, and the columns, which benchstat misnames after Z."""
    return [
        line.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        for line in text.splitlines()
        if not line.startswith("Note: ")
    ]


@unittest.skipUnless(shutil.which("benchstat"), "benchstat is missing; run make deps-dev")
class Benchstat(Case):
    def assert_same_text(self, ours, theirs):
        for mine, other in zip(ours.split("\n\n"), theirs.split("\n\n"), strict=True):
            # Over a column with nothing to compare, benchstat lets "vs base" break its frame.
            if len({len(line) for line in other.splitlines() if "│" in line}) > 1:
                mine, other = mine.split(), other.split()
            self.assertEqual(mine, other)

    def assert_same_csv(self, ours, theirs):
        for mine, other in zip(*(csv.reader(io.StringIO(t)) for t in (ours, theirs)), strict=True):
            if mine[:1] != ["geomean"]:
                self.assertEqual(mine, other)
                continue
            # The last digits of exp and log differ between Go and the C library.
            for a, b in zip(mine, other, strict=True):
                self.assertTrue(a == b or math.isclose(float(a), float(b), rel_tol=1e-12), (a, b))

    def check(self, seed, flags, tied):
        texts = random_files(random.Random(seed), tied)
        files = [self.write(f"{i}.txt", text).name for i, text in enumerate(texts)]
        with self.subTest(seed=seed, flags=flags):
            ours = cperf("compare", *flags, *files, cwd=self.dir)
            self.assert_same_text(
                ours.stdout, run("benchstat", *flags, *files, cwd=self.dir).stdout
            )
            words = ["-format", "csv", *flags, *files]
            ours = cperf("compare", *words, cwd=self.dir)
            theirs = run("benchstat", *words, cwd=self.dir)
            self.assert_same_csv(ours.stdout, theirs.stdout)
            self.assertEqual(footnotes(ours.stderr), footnotes(theirs.stderr))

    def test_projections_and_filters(self):
        for seed in range(220):
            self.check(seed, FLAGS[seed % len(FLAGS)], tied=False)

    def test_ties(self):
        for seed in range(60):
            self.check(seed, [], tied=True)

    def test_the_interval_for_every_size(self):
        text = "".join(f"BenchmarkN{n} 1 {1.5**i} x\n" for n in range(1, 81) for i in range(n))
        # Where two intervals are equally good, rounding picks one; at 0.5 and n=30 it differs.
        for level in ["0.8", "0.9", "0.95", "0.99", "0.999"]:
            words = ["-format", "csv", "-confidence", level, "-"]
            with self.subTest(level=level):
                self.assert_same_csv(
                    cperf("compare", *words, input=text).stdout,
                    run("benchstat", *words, input=text).stdout,
                )
