"""Sampling on a PMU's cycles."""

import guest
import pprof_file

RUN = "cperf run -benchtime 400x -profile-hz 4000 -cpuprofile cpu.pprof /bin/spinning"


class Sampling(guest.Case):
    def check_split(self, done, kind):
        profile = pprof_file.Profile(done.dir / "cpu.pprof")
        self.assertEqual(profile.types, ["samples", kind])
        total = profile.total(kind)
        self.assertAlmostEqual(profile.total(kind, "three_quarters") / total, 0.75, delta=0.05)
        self.assertAlmostEqual(profile.total(kind, "one_quarter") / total, 0.25, delta=0.05)
        self.assertEqual({sample.functions[-1] for sample in profile.samples}, {"BenchmarkSplit"})
        self.assertNotIn("untimed", profile.functions())
        return profile

    @guest.runs(RUN)
    def test_cycles_are_sampled_by_default(self, done):
        profile = self.check_split(done, "cycles")
        self.assertRegex(profile.comments[0], r"cycles, user\+kernel, .* precise_ip 0")

    @guest.runs(RUN, user="user")
    def test_a_user_samples_user_space_alone(self, done):
        profile = self.check_split(done, "cycles")
        self.assertIn("cycles, user,", profile.comments[0])
        self.assertNotIn("Warning", done.stderr)

    @guest.runs(
        "cperf exec -count 1 -cpuprofile cpu.pprof -- "
        "dd if=/dev/zero of=/dev/null bs=8k count=20000",
        user="user",
    )
    def test_a_user_is_told_of_time_in_the_kernel(self, done):
        self.assertIn("cycles, user,", pprof_file.Profile(done.dir / "cpu.pprof").comments[0])
        self.assertRegex(done.stderr, r"the samples cover [1-6]?\d% of the time")

    @guest.runs(RUN, user="user", paranoid=3)
    def test_the_timer_stands_in_where_the_kernel_refuses(self, done):
        self.assertIn("timer signal", done.stderr)
        profile = pprof_file.Profile(done.dir / "cpu.pprof")
        self.assertIn("three_quarters", profile.functions())
        self.assertEqual({sample.functions[-1] for sample in profile.samples}, {"BenchmarkSplit"})
        self.assertNotIn("untimed", profile.functions())
