"""-memprofile and -memstats."""

from pprof_file import Profile
from support import Case, build, by_name, cperf, results

CXX = "g++ -std=c++17 -O2 -g"
CXX_LINKS = [], ["-Wl,--no-as-needed", "-ljemalloc"], ["-static-libstdc++"]


def measure(binary, bench, *flags, benchtime="100x", **options):
    flags = ["-counters", "none", "-cpu", "1", "-benchtime", benchtime, *flags]
    return cperf("run", *flags, "-bench", bench, binary, **options)


class HeapProfile(Case):
    def setUp(self):
        super().setUp()
        self.binary = build("heap_use.c")
        self.path = self.dir / "heap.pb.gz"

    def record(self, bench, *flags, rate=1, **options):
        flags = ["-memprofile", self.path, "-memprofilerate", rate, *flags]
        done = measure(self.binary, bench, *flags, **options)
        return results(done.stdout), Profile(self.path)

    def assertTotalsAgree(self, line, profile):
        for kind, unit in ("alloc_objects", "allocs/op"), ("alloc_space", "B/op"):
            expected = line.values[unit] * profile.iterations(line.name)
            self.assertGreater(expected, 0)
            total = profile.total(kind, benchmark=line.name)
            self.assertAlmostEqual(total, expected, delta=expected / 2000)  # as B/op is rounded

    def test_at_rate_1_the_totals_are_those_of_the_result_line(self):
        lines, profile = self.record("Sites|Leaks|Grows|Paused|OtherThread|Parallel", "-cpu", "3")
        self.assertEqual(len(lines), 6)
        for line in lines:
            with self.subTest(line.name):
                self.assertEqual(profile.iterations(line.name), 100)
                self.assertTotalsAgree(line, profile)

    def test_stacks_run_from_the_allocators_caller_to_the_benchmark(self):
        for cc in "gcc -O2 -g", "clang -O2 -g":
            self.binary = build("heap_use.c", cc=cc)
            _, profile = self.record("Sites")
            self.assertEqual(profile.mappings[0].path, str(self.binary))
            self.assertEqual(
                {
                    s.labels["bytes"]: (s.functions, s.values["alloc_objects"])
                    for s in profile.samples
                },
                {
                    100: (["take", "small_site", "BenchmarkSites"], 300),
                    50000: (["take", "large_site", "BenchmarkSites"], 100),
                },
            )

    def test_in_use_is_what_the_loop_still_holds_at_its_end(self):
        _, profile = self.record("Sites|Leaks|Grows|Paused")
        held = {"Sites": 0, "Leaks": 6400, "Grows": 1000, "Paused": 0}
        for name, size in held.items():
            self.assertEqual(profile.total("inuse_space", benchmark=f"Benchmark{name}"), size)

    def test_sampling_is_unbiased_for_small_and_large_blocks(self):
        iterations = 1 << 22  # 2 GiB of each size, so that 10% is six standard deviations
        _, profile = self.record("Mixed", rate=524288, benchtime=f"{iterations}x")
        for size in 512, 2 << 20:
            self.assertAlmostEqual(profile.total("alloc_space", bytes=size) / 2**31, 1, delta=0.1)

    def test_a_timed_run_records_the_iterations_that_it_stands_for(self):
        (line,), profile = self.record("Sites", benchtime="2ms")
        self.assertTotalsAgree(line, profile)

    def test_operator_new_is_recorded_once_at_its_caller(self):
        for link in CXX_LINKS:
            with self.subTest(link):
                self.binary = build("heap_use_new.cc", cc=CXX, link=link)
                (line,), profile = self.record("New", "-memstats")
                self.assertEqual(profile.total("alloc_space", "shop::fill"), 100 * (100 + 128 + 7))
                self.assertEqual(profile.total("alloc_objects"), 300)
                self.assertEqual(profile.total("inuse_space"), 700)
                self.assertEqual(line.values["leaked-B/op"], 7)
                self.assertFalse([name for name in profile.functions() if "operator new" in name])

    def test_with_a_cpu_profile_neither_shows_the_other(self):
        cpu = self.dir / "cpu.pb.gz"
        _, profile = self.record("Sites", "-cpuprofile", cpu, benchtime="300ms", rate=4096)
        self.assertEqual({sample.labels["bytes"] for sample in profile.samples}, {100, 50000})
        names = Profile(cpu).functions()
        self.assertIn("BenchmarkSites", names)
        self.assertFalse([name for name in names if "trace" in name or "Unwind" in name])

    def test_a_path_that_cannot_be_written_fails_before_the_run(self):
        done = measure(self.binary, "Sites", "-memprofile", self.dir / "no" / "file", status=1)
        self.assertEqual(results(done.stdout), [])

    def test_bypassed_hooks_give_no_empty_profile_and_no_zeros(self):
        binary = build("heap_use.c", link=["-static"])
        done = measure(binary, "Sites", "-memprofile", self.path, "-memstats", status=1)
        self.assertEqual(set(results(done.stdout)[0].values), {"ns/op", "stack-B"})
        self.assertFalse(self.path.exists())


class MemStats(Case):
    def stats(self, bench, *flags, **options):
        done = measure(build("heap_use.c"), bench, "-memstats", *flags, **options)
        return {name: line.values for name, line in by_name(done.stdout).items()}

    def test_the_peak_and_leaks_are_those_of_the_timed_region(self):
        stats = self.stats("Sites|Leaks|Grows|Paused")
        self.assertEqual(
            {name: (values["peak-B"], values["leaked-B/op"]) for name, values in stats.items()},
            {"Sites": (50000, 0), "Leaks": (6400, 64), "Grows": (1000, 0), "Paused": (200, 0)},
        )

    def test_what_is_freed_after_the_loop_is_no_leak(self):
        values = self.stats("Holds", benchtime="50000x")["Holds"]
        self.assertEqual((values["peak-B"], values["leaked-B/op"]), (16 * 50000, 0))

    def test_the_deepest_stack_leaves_out_set_up_and_pauses(self):
        stats = self.stats("Stack|Paused", benchtime="2ms")
        small, large = (stats[f"Stack/size={size}"]["stack-B"] for size in (1000, 101000))
        self.assertBetween(small, 1000, 1200)
        self.assertAlmostEqual(large - small, 100000, delta=16)
        self.assertBetween(stats["Paused"]["stack-B"], 16, 1000)

    def test_every_looping_thread_is_measured(self):
        values = self.stats("Parallel", "-cpu", "3")["Parallel-3"]
        self.assertBetween(values["stack-B"], 20000, 20200)
        self.assertBetween(values["peak-B"], 100, 300)
