"""-countprofile."""

from pprof_file import Profile
from support import Case, build, cperf, results


class CountProfile(Case):
    def setUp(self):
        super().setUp()
        self.binary = build("model_known.c")
        self.path = self.dir / "count.pb.gz"

    def count(self, *flags, **options):
        return cperf("run", "-cpu", "1", "-countprofile", self.path, *flags, self.binary, **options)

    def test_the_total_is_instructions_per_op_times_the_iterations(self):
        flags = ["-counter-source", "model", "-counters", "instructions", "-count", "3"]
        lines = results(self.count(*flags, "-benchtime", "50x", "-bench", "Calls|Nops100").stdout)
        profile = Profile(self.path)
        for name in "BenchmarkCalls", "BenchmarkNops100":
            totals = [line.values["instructions/op"] * 50 for line in lines if line.name == name]
            self.assertEqual(len(totals), 3)
            self.assertEqual(profile.iterations(name), 150)
            self.assertAlmostEqual(
                profile.total("instructions", benchmark=name), sum(totals), delta=3
            )

    def test_calls_and_jumps_have_their_targets_and_the_harness_is_absent(self):
        self.binary = build("model_known.c", cc="clang -O2 -g")
        done = self.count("-counters", "none", "-benchtime", "100x", "-bench", "Calls")
        self.assertNotIn("instructions/op", done.stdout)
        profile = Profile(self.path)
        self.assertEqual(profile.mappings[0].path, str(self.binary))
        self.assertEqual(profile.functions(), {"BenchmarkCalls", "leaf", "spin"})
        self.assertEqual(profile.total("instructions", "leaf"), 200 * (5 + 1))

        entry = min(s.locations[0].address for s in profile.samples if "leaf" in s.functions)
        self.assertEqual(profile.total("calls", target=entry), 200)
        (jump,) = [s for s in profile.samples if "spin" in s.functions and "target" in s.labels]
        self.assertEqual(jump.values["jumps-taken"], 100 * 9)
        self.assertEqual(jump.locations[0].address - jump.labels["target"], 2)  # the size of `dec`
        self.assertTrue(jump.locations[0].frames[0].file.endswith("model_known.c"))

    def test_a_path_that_cannot_be_written_fails_before_the_run(self):
        self.path = self.dir / "missing" / "count.pb.gz"
        done = self.count(status=1)
        self.assertEqual(results(done.stdout), [])
        self.assertIn(str(self.path), done.stderr)

    def test_without_valgrind_the_old_file_stays(self):
        self.path.write_text("old")
        done = self.count("-benchtime", "1x", "-bench", "Calls", env={"PATH": self.dir}, status=1)
        self.assertEqual(len(results(done.stdout)), 1)
        self.assertIn("valgrind", done.stderr)
        self.assertEqual(self.path.read_text(), "old")
