"""The outputs of -shard add up to that of the whole run."""

from support import Case, cperf, results

QUICK = ["-benchtime", "1x", "-count", 2, "-bench", "Varints/samples=2000$"]
SHARDS = 5  # more than the benchmarks, so that some are empty


class Shards(Case):
    def test_outputs_concatenate_into_one_valid_file(self):
        whole = cperf(*QUICK).stdout
        parts = [cperf(*QUICK, "-shard", f"{i + 1}/{SHARDS}").stdout for i in range(SHARDS)]
        sizes = sorted(len(results(part)) for part in parts)
        self.assertTrue(sizes[0] == 0 and sizes[-2] > 0, sizes)
        joined = "".join(parts)
        names = [result.name for result in results(whole)]
        self.assertCountEqual([result.name for result in results(joined)], names)

        files = self.write("whole.txt", whole), self.write("joined.txt", joined)
        done = cperf("compare", "-filter", ".unit:ns/op", *files)
        self.assertRegex(done.stderr, r"\ANote: .* were made by the same binary .*\n\Z")
        self.assertEqual(done.stdout.count("vs base"), 1)
        self.assertEqual(done.stdout.count("n=2)"), len(set(names)))

    def test_the_gate_passes_on_an_empty_shard_of_ab(self):
        gate = ["-col", "/impl", "-fail-above", "allocs/op=0"]
        shards = [cperf("ab", *QUICK, *gate, "-count", 10, "-shard", f"{i}/2") for i in (1, 2)]
        self.assertCountEqual(["DecodeVarints" in done.stdout for done in shards], [True, False])
