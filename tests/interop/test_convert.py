"""cperf convert on a run of the real Criterion, against Criterion's own estimates."""

import json
import shutil
import statistics
import unittest

from support import BUILD, Case, cperf, results, run

MANIFEST = """\
[package]
name = "sums"
version = "0.0.0"
edition = "2021"

[dependencies]
criterion = { version = "=0.8.2", default-features = false }

[workspace]
"""

SOURCE = """\
use criterion::{criterion_group, criterion_main, BenchmarkId, Criterion, Throughput};

fn sums(criterion: &mut Criterion) {
    let data = vec![1u64; 100];
    let mut group = criterion.benchmark_group("Sum");
    for (name, throughput) in [
        ("lang=rust/by bytes", Throughput::Bytes(800)),
        ("lang=rust/by bits", Throughput::Bits(6400)),
        ("lang=rust/by both", Throughput::ElementsAndBytes { elements: 100, bytes: 800 }),
    ] {
        group.throughput(throughput);
        group.bench_function(BenchmarkId::new(name, "n=100"), |b| {
            b.iter(|| data.iter().sum::<u64>())
        });
    }
}

criterion_group!(benches, sums);
criterion_main!(benches);
"""

FLAGS = "--bench --warm-up-time 0.05 --measurement-time 0.2 --nresamples 1001 --sample-size 30"


@unittest.skipUnless(shutil.which("cargo"), "cargo is missing")
class Criterion(Case):
    def test_a_real_run_converts_to_the_times_that_criterion_found(self):
        self.write("Cargo.toml", MANIFEST)
        self.write("src/main.rs", SOURCE)
        home = self.dir / "criterion"
        env = {"CARGO_TARGET_DIR": BUILD / "tests" / "criterion", "CRITERION_HOME": home}
        words = ["cargo", "run", "-q", "--", *FLAGS.split(), "--save-baseline", "main"]
        run(*words, cwd=self.dir, env=env, timeout=900)

        samples = results(cperf("convert", "criterion", "-baseline", "main", home).stdout)
        self.assertEqual(len(samples), 90)
        for kind in ["bytes", "bits", "both"]:
            name = f"BenchmarkSum/lang=rust/by_{kind}/n=100"
            values = [sample.values for sample in samples if sample.name == name]
            saved = home / "Sum" / f"lang=rust_by {kind}" / "n=100" / "main" / "estimates.json"
            median = json.loads(saved.read_text())["median"]["point_estimate"]
            self.assertAlmostEqual(statistics.median(v["ns/op"] for v in values) / median, 1)
            self.assertAlmostEqual(values[0]["MB/s"] * values[0]["ns/op"] / 800e3, 1)

        epochs = cperf("convert", "criterion", "-epochs", 6, "-cpu", 2, home).stdout
        table = cperf("compare", "-col", "/lang", "-", input=epochs).stdout
        self.assertRegex(table, r"Sum/by_bits/n=100-2 +\S+ ± +\d+%")
