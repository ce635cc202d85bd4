"""Counts without a PMU, against the source and against single-stepping."""

import pathlib
import shutil

import sampling
from support import CPERF, PROGRAMS, Case, build, by_name, results, run

LOOP = 2  # instructions an iteration
FIXED = ("-counter-source", "model")


def cperf(*words, prefix=(), **options):
    """As on a machine without a PMU."""
    return run(*prefix, *sampling.without_perf(), CPERF, *words, **options)


def count(binary, bench, *flags, counters="instructions", benchtime="20x", **options):
    flags = ["-counters", counters, "-benchtime", benchtime, *flags]
    return cperf("run", "-cpu", "1", *flags, "-bench", bench, binary, **options)


def cpu_has(flag):
    return flag in pathlib.Path("/proc/cpuinfo").read_text().split()


def instructions(done):
    return {name: line.values["instructions/op"] for name, line in by_name(done.stdout).items()}


class KnownBodies(Case):
    way = ()

    def count(self, binary, bench, *flags, **options):
        return count(binary, bench, *self.way, *flags, **options)

    def setUp(self):
        super().setUp()
        self.binary = build("count_known.c")

    def test_known_instructions_are_counted_and_set_up_is_not(self):
        counts = instructions(self.count(self.binary, "Nops", benchtime="1ms"))
        self.assertBetween(counts["Nops100"], 100, 103)
        self.assertAlmostEqual(counts["Nops1100"] - counts["Nops100"], 1000, delta=0.5)

    def test_a_single_iteration_is_exact_under_both_compilers(self):
        for binary in self.binary, build("count_known.c", cc="clang -O2 -g"):
            counts = instructions(self.count(binary, "Nops100", benchtime="1x"))
            self.assertBetween(counts["Nops100"], 100 + LOOP, 100 + LOOP + 0.5)

    def test_rep_stosb_is_one_instruction(self):
        counts = instructions(self.count(self.binary, "Rep", benchtime="3x"))
        self.assertBetween(counts["Rep"], 3, 8)
        self.assertBetween(counts["RepAlsoPaused"], 3, 20)

    def test_paused_work_is_not_counted(self):
        counts = instructions(self.count(self.binary, "^BenchmarkPaused", benchtime="2x"))
        self.assertBetween(counts["Paused"], 100, 110)

    def test_a_pause_stops_the_count_of_other_threads_too(self):
        counts = instructions(self.count(self.binary, "AsideWhilePaused", benchtime="10x"))
        self.assertBetween(counts["AsideWhilePaused"], 100, 110)

    def test_other_threads_are_counted(self):
        (line,) = results(self.count(self.binary, "OtherThread", benchtime="5x").stdout)
        self.assertBetween(line.values["instructions/op"], 100_000, 103_000)

    def test_parallel_threads_share_the_iterations(self):
        counts = instructions(self.count(self.binary, "Parallel", "-cpu", "3", benchtime="30x"))
        self.assertBetween(counts["Parallel-3"], 100, 103)

    def test_a_count_that_differs_by_process_is_not_taken_from_one(self):
        flags = ["-counters", "instructions", *self.way, "-benchtime", "10x"]
        done = cperf("run", *flags, "-count", 2, "-bench", "Seeded", build("sides.c"))
        first, second = (line.values["instructions/op"] for line in results(done.stdout))
        self.assertNotEqual(first, second)


class KnownBodiesOnTheFixedCpu(KnownBodies):
    way = FIXED

    def test_a_stream_larger_than_the_cache_misses_on_every_line(self):
        done = self.count(
            self.binary, "Stream", counters="cache-misses,branch-misses", benchtime="1x"
        )
        (line,) = results(done.stdout)
        self.assertAlmostEqual(line.values["sim-cache-misses/op"], (16 << 20) / 64, delta=100)
        self.assertBetween(line.values["sim-branch-misses/op"], 0, 20)


class Builds(Case):
    def library(self, cc, *flags):
        path = self.dir / "lib" / "libwork.so"
        path.parent.mkdir(exist_ok=True)
        run(*cc.split(), "-shared", "-fPIC", PROGRAMS / "count_work.c", "-o", path, *flags)
        return path

    def assertMatchesStepping(self, binary, stepper, **options):
        stepped = int(run(stepper).stdout)
        self.assertGreater(stepped, 500)
        traced = instructions(count(binary, "Work", **options))["Work"]
        self.assertBetween(traced - stepped, LOOP, LOOP + 6)  # and the call, perhaps by a stub

    def test_the_count_agrees_with_single_stepping(self):
        for cc in "gcc -O2 -g", "clang -O2 -g", "clang -O2 -g -no-pie", "clang -O2 -g -static":
            with self.subTest(cc):
                stepper = build("count_stepper.c", "count_work.c", cc=cc, harness=False)
                self.assertMatchesStepping(build("count_caller.c", "count_work.c", cc=cc), stepper)

    def test_a_library_built_by_clang_is_counted_however_it_is_found(self):
        library = self.library("clang -O2 -g")
        stepper = build("count_stepper.c", link=[library], harness=False)
        by_name = [f"-L{library.parent}", "-lwork", "-Wl,-rpath,$ORIGIN/lib"]
        for link in [library], by_name, [*by_name, "-Wl,--disable-new-dtags"]:
            with self.subTest(link):
                binary = shutil.copy(build("count_caller.c", link=link), self.dir)
                self.assertMatchesStepping(binary, stepper)

    def test_a_library_that_is_opened_at_run_time_is_counted(self):
        library = self.library("clang -O2 -g")
        stepper = build("count_stepper.c", link=[library], harness=False)
        link = ["-Wl,-rpath,$ORIGIN/lib"]
        binary = shutil.copy(build("count_caller.c", cc="gcc -O2 -g -DPLUGIN", link=link), self.dir)
        for name in library.name, library:
            with self.subTest(name):
                self.assertMatchesStepping(binary, stepper, env={"PLUGIN": name})


class Daemons(Case):
    def test_one_that_the_set_up_has_orphaned_counts_as_a_child_does(self):
        child, daemon = (
            instructions(count(build("helper_child.c", cc=cc), "Helper"))["Helper"]
            for cc in ("gcc -O2", "gcc -O2 -DDAEMON")
        )
        self.assertGreater(child, 60_000)
        self.assertAlmostEqual(daemon, child, delta=50)


class Sleepers(Case):
    def test_a_write_in_which_a_thread_sleeps_is_not_cut_short(self):
        done = count(build("count_producer.c"), "Consume")
        self.assertBetween(instructions(done)["Consume"], 10, 200)


class Cpus(Case):
    def setUp(self):
        super().setUp()
        self.binary = build("count_cpu.c")

    def test_the_path_that_runs_natively_is_counted(self):
        done = count(self.binary, "Dispatch")
        path = 500 if cpu_has("sha_ni") else 2000
        self.assertBetween(instructions(done)["Dispatch"], path, path + 10)
        self.assertIn("# source instructions/op: tracer user real-cpu\n", done.stdout)

    def test_the_fixed_cpu_hides_features_from_the_set_up_too(self):
        done = count(self.binary, "Dispatch", *FIXED)
        self.assertBetween(instructions(done)["Dispatch"], 2000, 2010)
        self.assertIn("# source instructions/op: tracer user fixed-cpu\n", done.stdout)

    def test_a_benchmark_binds_symbols_safely_after_it_has_left_the_fixed_cpu(self):
        flags = ["-benchtime", "10x", "-counters", "instructions", *FIXED]
        (line,) = results(cperf("-bench", "Varints/samples=2000$//loop", *flags).stdout)
        self.assertBetween(line.values["instructions/op"], 10_000, 200_000)

    def test_avx_512_is_counted(self):
        if not cpu_has("avx512f"):
            self.skipTest("this CPU has no AVX-512")
        self.assertBetween(instructions(count(self.binary, "Avx512"))["Avx512"], 12, 13)

    def test_the_vdso_is_counted_but_on_the_fixed_cpu(self):
        real, fixed = (instructions(count(self.binary, "Clock", *way)) for way in [(), FIXED])
        self.assertGreater(real["Clock"], fixed["Clock"] + 10)

    def test_a_build_for_this_cpu_is_counted(self):
        binary = build("mixed_units.c", cc="gcc -O3 -march=native")
        counts = instructions(count(binary, "Frame"))
        self.assertBetween(counts["Frame/hash=5000"] - counts["Frame/hash=0"], 10_000, 60_000)

    def test_the_fixed_cpu_counts_alike_however_long_the_timed_run(self):
        events = "instructions,branch-misses,cache-misses"
        first, second = (
            results(count(self.binary, "Plain", *FIXED, counters=events, benchtime=t).stdout)[0]
            for t in ("30ms", "60ms")
        )
        for unit in "instructions/op", "sim-branch-misses/op", "sim-cache-misses/op":
            self.assertEqual(first.values[unit], second.values[unit])


class UnevenOps(Case):
    def test_a_periodic_cost_is_counted_however_rare(self):
        binary = build("count_cpu.c")
        (often,) = results(count(binary, "Flush/period=100$", benchtime="100ms").stdout)
        one_flush = 200_000 / often.iterations  # the timed ops end anywhere in a period
        self.assertBetween(often.values["instructions/op"], 3000 - one_flush, 3020 + one_flush)
        rarely = instructions(count(binary, "Flush/period=200000", benchtime="200000x"))
        self.assertBetween(rarely["Flush/period=200000"], 3000, 3020)

    def test_the_ops_that_were_timed_are_the_ones_counted(self):
        for way in (), FIXED:
            log = self.write("log", "")
            env = {"OPS_LOG": log}
            done = count(build("count_cpu.c"), "Growing", *way, benchtime="100ms", env=env)
            (line,) = results(done.stdout)
            last = int(log.read_text().split()[0])
            trips = last - (line.iterations - 1) / 2
            self.assertBetween(line.values["instructions/op"] - 2 * trips, LOOP, LOOP + 4)

    def test_a_count_that_varies_has_one_note_with_its_range(self):
        done = count(build("count_cpu.c"), "Spinning|Plain", "-count", 3, benchtime="10ms")
        self.assertRegex(done.stderr, r"Spinning: instructions/op varies.* between \S+ and ")
        self.assertEqual(done.stderr.count("varies"), 1)


class Gates(Case):
    def gate(self, *sides, status):
        flags = ["-count", 6, "-benchtime", "5ms", "-fail-above", "instructions/op=0.5%"]
        return cperf("ab", *flags, *sides, status=status)

    def test_a_binary_passes_against_itself_whatever_share_memcpy_has(self):
        binary = build("mixed_units.c")
        self.gate(binary, binary, status=0)

    def test_more_work_in_a_child_fails(self):
        sides = [build("helper_child.c", cc=f"gcc -O2 -DW={work}") for work in (1, 2)]
        done = self.gate(*sides, status=3)
        self.assertRegex(done.stdout + done.stderr, r"instructions/op.*\+(99|100)\.\d+%")


class LeftOut(Case):
    def assertOnlyTimed(self, done, reason):
        self.assertEqual(set(results(done.stdout)[0].values), {"ns/op", "B/op", "allocs/op"})
        self.assertRegex(done.stderr, f"instructions/op is left out: .*{reason}")

    def test_no_other_program_is_needed(self):
        done = count(build("count_cpu.c"), "Plain", env={"PATH": self.dir})
        self.assertBetween(instructions(done)["Plain"], 2000, 2010)

    def test_where_ptrace_is_denied_the_time_still_prints(self):
        for way in (), FIXED:
            done = count(build("count_cpu.c"), "Plain", *way, prefix=sampling.without_ptrace())
            self.assertOnlyTimed(done, "ptrace is denied")

    def test_what_the_tracer_cannot_follow_costs_only_its_own_counts(self):
        done = count(build("count_cpu.c"), "OwnSegment|Plain")
        self.assertOnlyTimed(done, "%gs")
        self.assertIn("instructions/op", by_name(done.stdout)["Plain"].values)


class Commands(Case):
    def test_threads_children_and_execs_each_count_once(self):
        binary = build("count_tree.c", "count_work.c", cc="clang -O2 -g", harness=False)
        for way in (), FIXED:
            (line,) = results(cperf("exec", "-counters", "instructions", *way, binary).stdout)
            # Five shares of ten million, and the start of two programs.
            self.assertBetween(line.values["instructions/op"], 50e6, 51e6)

    def test_each_line_is_a_run_of_its_own(self):
        log = self.write("log", "")
        command = ["sh", "-c", 'for word in $(cat "$0"); do :; done; seq 100 >> "$0"', log]
        done = cperf("exec", "-counters", "instructions", "-count", 3, "--", *command)
        first, second, third = (line.values["instructions/op"] for line in results(done.stdout))
        self.assertTrue(first + 50_000 < second < third - 50_000, (first, second, third))

    def test_the_timeout_covers_the_traced_run(self):
        script = 'test -e "$0" && exec sleep 100; : > "$0"'
        command = ["sh", "-c", script, self.dir / "mark"]
        done = cperf("exec", "-counters", "instructions", "-timeout", "2s", "--", *command)
        self.assertNotIn("instructions/op", results(done.stdout)[0].values)
        self.assertRegex(done.stderr, "left out.*under the tracer.*-timeout")
