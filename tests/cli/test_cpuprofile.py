"""-cpuprofile: what is sampled and what is not, by perf_event and by the timer signal."""

import os

import pprof_file
import sampling
import support
from sampling import share, stacks


class Stacks(sampling.Case):
    def test_stacks_run_from_the_leaf_to_the_benchmark_without_set_up(self):
        profile = self.profile_until(60, "Split")
        self.assertEqual(
            stacks(profile, "work"),
            {("three_quarters", "BenchmarkSplit"), ("one_quarter", "BenchmarkSplit")},
        )
        self.assertEqual({sample.functions[-1] for sample in profile.samples}, {"BenchmarkSplit"})
        self.assertGreater(share(profile, "mix"), 0)

    def test_paused_work_is_left_out(self):
        for bench, cpus in ("Paused$", 1), ("PausedTogether", 3):
            with self.subTest(bench):
                profile = self.profile_until(25, bench, "-cpu", cpus)
                self.assertGreater(share(profile, "while_timed"), 0.7)
                left_out = {"while_paused", "briefly_paused", "cperf_pause", "cperf_resume"}
                self.assertEqual(profile.functions() & left_out, set())

    def test_threads_that_the_body_starts_are_sampled(self):
        profile = self.profile_until(20, "Thread")
        self.assertGreater(share(profile, "on_thread"), 0.5)
        self.assertNotIn("[truncated]", {names[-1] for names in stacks(profile, "on_thread")})

    def test_a_deep_stack_is_whole(self):
        profile = self.profile_until(10, "Deep/kb=12")
        self.assertEqual(stacks(profile, "work"), {("descend",) * 12 + ("BenchmarkDeep",)})

    def test_a_stack_past_the_limit_is_marked_and_reported(self):
        profile = self.profile_until(10, "Deep/kb=200")
        self.assertEqual({names[-1] for names in stacks(profile, "work")}, {"[truncated]"})
        self.assertRegex(self.done.stderr, "stacks are truncated.* are too deep")

    def test_stacks_pass_through_signal_handlers_malloc_and_the_vdso(self):
        for name in "Signal", "Malloc", "Clock":
            with self.subTest(name):
                profile = self.profile_until(80, name)
                self.assertGreater(share(profile, f"Benchmark{name}"), 0.9)
        self.assertIn("[vdso]", [mapping.path for mapping in profile.mappings])

    def test_a_library_that_the_body_opens_is_symbolized(self):
        profile = self.profile_until(20, "Dlopen", env={"LIBRARY": sampling.library()})
        self.assertEqual(stacks(profile, "hidden"), {("in_library", "BenchmarkDlopen")})

    def test_a_body_that_throws_has_demangled_stacks(self):
        binary = support.build("sampled_throw.cc", cc="g++ -O2 -g")
        profile = self.profile_until(30, "Throw", binary=binary)
        # For a few instructions the C++ unwinder has overwritten its own frame.
        callers = stacks(profile, "shapes::Box<int>::open")
        whole = {names for names in callers if "[truncated]" not in names}
        self.assertEqual(whole, {("BenchmarkThrow",)})
        self.assertLess(share(profile, "[truncated]"), 0.15)
        self.assertGreater(share(profile, "shapes::Box<int>::open"), 0.3)


class StacksWithoutPerf(Stacks):
    def setUp(self):
        super().setUp()
        self.prefix = sampling.without_perf()

    def test_a_note_says_why_a_timer_is_used(self):
        self.profile("Split", time="1x")
        self.assertRegex(self.done.stderr, "timer signal.*seccomp")

    def test_an_event_that_needs_perf_fails_before_the_run(self):
        flags = ["-cpuprofile", self.dir / "p", "-profile-event", "page-faults"]
        binary = support.build("sampled.c")
        done = support.run(*self.prefix, support.CPERF, "run", *flags, binary, status=1)
        self.assertIn("cannot sample page-faults", done.stderr)
        self.assertEqual(support.results(done.stdout), [])


class Files(sampling.Case):
    def test_samples_are_labelled_and_iterations_add_up_over_lines(self):
        profile = self.profile("Split|Malloc", "-count", 2, "-cpu", 3)
        for name in "BenchmarkSplit-3", "BenchmarkMalloc-3":
            lines = [line for line in support.results(self.done.stdout) if line.name == name]
            self.assertEqual(len(lines), 2)
            self.assertEqual(profile.iterations(name), sum(line.iterations for line in lines))
        for sample in profile.samples:
            self.assertEqual(sample.labels, {"benchmark": f"{sample.functions[-1]}-3"})

    def test_the_workers_of_a_program_share_one_mapping_with_its_build_id(self):
        binary = support.build("sampled.c").resolve()
        profile = self.profile_until(10, "Malloc", "-count", 3)
        self.assertEqual([mapping.path for mapping in profile.mappings].count(str(binary)), 1)
        notes = support.run("readelf", "-n", binary).stdout
        self.assertIn(f"Build ID: {profile.mappings[0].build_id}\n", notes)

    def test_a_failed_benchmark_leaves_no_samples(self):
        profile = self.profile("Fails|Split", status=1)
        self.assertNotIn("BenchmarkFails", profile.functions())

    def test_a_run_without_results_keeps_the_old_file(self):
        path = self.write("old", "old")
        flags = ["-bench", "Fails", "-benchtime", "1x", "-cpuprofile", path]
        support.cperf("run", *flags, support.build("sampled.c"), status=1)
        self.assertEqual(path.read_text(), "old")

    def test_bad_requests_fail_before_the_run(self):
        path = self.dir / "p"
        for flags, status, message in [
            (["-cpuprofile", self.dir / "none" / "p"], 1, "none/p"),
            (["-cpuprofile", path, "-profile-event", "page-falts"], 2, "page-faults"),
            (["-profile-event", "page-faults"], 2, "needs -cpuprofile"),
            (["-cpuprofile", path, "-memprofile", path], 2, "a file of its own"),
            (["-countprofile", path, "-memprofile", path], 2, "a file of its own"),
        ]:
            with self.subTest(flags):
                done = support.cperf("run", *flags, support.build("sampled.c"), status=status)
                self.assertIn(message, done.stderr)
                self.assertEqual(support.results(done.stdout), [])

    def test_page_faults_are_put_where_they_happen(self):
        if not sampling.perf_is_allowed():
            self.skipTest("perf_event_open is refused")
        profile = self.profile("Faults", "-profile-event", "page-faults")
        self.assertEqual(profile.types, ["samples", "page-faults"])
        self.assertGreater(share(profile, "touch"), 0.9)

    def test_short_threads_are_warned_of_and_cost_their_parent_no_samples(self):
        if not sampling.perf_is_allowed():
            self.skipTest("perf_event_open is refused")
        flags = ["-cpu", 1, "-profile-event", "cpu-clock"]
        profile = self.profile("Spawn", *flags, time="1000x")
        self.assertGreater(profile.total("samples", "while_timed"), 5)
        self.assertIn("short-lived threads", self.done.stderr)
        self.assertLess(share(profile, "[truncated]"), 0.1)

    def test_a_copy_that_ends_at_an_untouched_page_says_so(self):
        if not sampling.perf_is_allowed():
            self.skipTest("perf_event_open is refused")
        binary = support.build("sampled.c", cc="gcc -O2 -g -fno-stack-clash-protection")
        profile = self.profile_until(10, "Untouched", binary=binary)
        self.assertEqual(stacks(profile, "work"), {("with_unused_array", "[truncated]")})
        self.assertRegex(self.done.stderr, "stacks are truncated.* never touched")

    def test_work_that_leaves_the_cpu_of_pin_is_reported(self):
        if not sampling.perf_is_allowed() or os.sched_getaffinity(0) != set(
            range(max(os.cpu_count(), 2))
        ):
            self.skipTest("it needs perf_event_open, and all of two CPUs or more")
        self.profile("Wanders", time="20x")
        self.assertNotIn("was not sampled", self.done.stderr)
        self.profile("Wanders", "-pin", 0, time="20x")
        self.assertIn("of the CPU time was not sampled", self.done.stderr)

    def test_a_heap_profile_and_a_cpu_profile_do_not_show_each_other(self):
        heap_path = self.dir / "heap"
        cpu = self.profile_until(30, "Malloc", "-memprofile", heap_path)
        self.assertEqual([name for name in cpu.functions() if "trac" in name], [])
        self.assertEqual(pprof_file.Profile(heap_path).functions(), {"BenchmarkMalloc"})
