"""-countprofile."""

import sampling
from pprof_file import Profile
from support import CPERF, Case, build, cperf, results, run


class CountProfile(Case):
    def setUp(self):
        super().setUp()
        self.binary = build("count_known.c")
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
        self.binary = build("count_known.c", cc="clang -O2 -g")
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
        self.assertTrue(jump.locations[0].frames[0].file.endswith("count_known.c"))

    def test_a_path_that_cannot_be_written_fails_before_the_run(self):
        self.path = self.dir / "missing" / "count.pb.gz"
        done = self.count(status=1)
        self.assertEqual(results(done.stdout), [])
        self.assertIn(str(self.path), done.stderr)

    def test_where_ptrace_is_denied_the_old_file_stays(self):
        self.path.write_text("old")
        flags = ["-countprofile", self.path, "-benchtime", "1x", "-bench", "Calls"]
        done = run(*sampling.without_ptrace(), CPERF, "run", *flags, self.binary, status=1)
        self.assertEqual(len(results(done.stdout)), 1)
        self.assertIn("ptrace is denied", done.stderr)
        self.assertEqual(self.path.read_text(), "old")

    def test_instructions_have_their_callers(self):
        self.count("-benchtime", "100x", "-bench", "Calls")
        samples = Profile(self.path).samples
        in_leaf = [s for s in samples if s.functions[0] == "leaf" and s.values["instructions"]]
        self.assertEqual({tuple(s.functions[:2]) for s in in_leaf}, {("leaf", "BenchmarkCalls")})
        self.assertEqual(len({s.locations[1].address for s in in_leaf}), 2)
        self.assertEqual({s.values["instructions"] for s in in_leaf}, {100})

    def test_a_commands_profile_has_its_whole_tree(self):
        binary = build("count_tree.c", "count_work.c", harness=False)
        flags = ["-counters", "instructions", "-counter-source", "model"]
        (line,) = results(cperf("exec", *flags, "-countprofile", self.path, binary).stdout)
        profile = Profile(self.path)
        self.assertEqual(profile.mappings[0].path, str(binary))
        self.assertEqual(profile.iterations(line.name), 1)
        self.assertEqual(profile.total("instructions"), line.values["instructions/op"])
