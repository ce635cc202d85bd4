"""Counts from callgrind, against the source and against single-stepping."""

import pathlib
import shutil

import sampling
from support import CPERF, PROGRAMS, Case, build, by_name, cperf, results, run

LOOP = 2  # instructions an iteration


def model(binary, bench, *flags, counters="instructions", benchtime="20x", **options):
    flags = ["-counter-source", "model", "-counters", counters, "-benchtime", benchtime, *flags]
    return cperf("run", "-cpu", "1", *flags, "-bench", bench, binary, **options)


def instructions(done):
    return {name: line.values["instructions/op"] for name, line in by_name(done.stdout).items()}


class KnownBodies(Case):
    def setUp(self):
        super().setUp()
        self.binary = build("model_known.c")

    def test_known_instructions_are_counted_and_set_up_is_not(self):
        counts = instructions(model(self.binary, "Nops", benchtime="1ms"))
        self.assertBetween(counts["Nops100"], 100, 103)
        self.assertAlmostEqual(counts["Nops1100"] - counts["Nops100"], 1000, delta=0.5)

    def test_a_single_iteration_is_exact_under_both_compilers(self):
        for binary in self.binary, build("model_known.c", cc="clang -O2 -g"):
            counts = instructions(model(binary, "Nops100", benchtime="1x"))
            self.assertBetween(counts["Nops100"], 100 + LOOP, 100 + LOOP + 0.5)

    def test_rep_stosb_is_one_instruction(self):
        counts = instructions(model(self.binary, "Rep", benchtime="3x"))
        self.assertBetween(counts["Rep"], 3, 8)
        self.assertBetween(counts["RepAlsoPaused"], 3, 20)

    def test_paused_work_is_not_counted(self):
        counts = instructions(model(self.binary, "^BenchmarkPaused", benchtime="2x"))
        self.assertBetween(counts["Paused"], 100, 110)

    def test_a_pause_stops_the_count_of_other_threads_too(self):
        counts = instructions(model(self.binary, "AsideWhilePaused", benchtime="10x"))
        self.assertBetween(counts["AsideWhilePaused"], 100, 110)

    def test_other_threads_are_counted(self):
        (line,) = results(model(self.binary, "OtherThread", benchtime="5x").stdout)
        # Starting a thread may spend a real share of its time in libc's own choice of memset.
        count = line.values.get("instructions/op") or line.values["sim-instructions/op"]
        self.assertBetween(count, 100_000, 103_000)

    def test_parallel_threads_share_the_iterations(self):
        counts = instructions(model(self.binary, "Parallel", "-cpu", "3", benchtime="30x"))
        self.assertBetween(counts["Parallel-3"], 100, 103)

    def test_a_stream_larger_than_the_cache_misses_on_every_line(self):
        done = model(self.binary, "Stream", counters="cache-misses,branch-misses", benchtime="1x")
        (line,) = results(done.stdout)
        self.assertAlmostEqual(line.values["sim-cache-misses/op"], (16 << 20) / 64, delta=100)
        self.assertBetween(line.values["sim-branch-misses/op"], 0, 20)

    def test_a_count_that_differs_by_process_is_not_taken_from_one(self):
        flags = ["-counters", "instructions", "-counter-source", "model", "-benchtime", "10x"]
        done = cperf("run", *flags, "-count", 2, "-bench", "Seeded", build("sides.c"))
        first, second = (line.values["instructions/op"] for line in results(done.stdout))
        self.assertNotEqual(first, second)

    def test_a_users_valgrind_options_change_nothing(self):
        scratch = self.dir / "100% of a name"
        scratch.mkdir()
        env = {"VALGRIND_OPTS": "--leak-check=full", "TMPDIR": scratch}
        self.assertBetween(
            instructions(model(self.binary, "Nops100", env=env))["Nops100"], 100, 103
        )
        self.assertEqual(list(scratch.iterdir()), [])


class Builds(Case):
    def library(self, cc, *flags):
        path = self.dir / "lib" / "libwork.so"
        path.parent.mkdir(exist_ok=True)
        run(*cc.split(), "-shared", "-fPIC", PROGRAMS / "model_work.c", "-o", path, *flags)
        return path

    def assertMatchesStepping(self, binary, stepper, **options):
        stepped = int(run(stepper).stdout)
        self.assertGreater(stepped, 500)
        count = instructions(model(binary, "Work", **options))["Work"]
        self.assertBetween(count - stepped, LOOP, LOOP + 6)  # and the call, perhaps by a stub

    def test_callgrind_agrees_with_single_stepping(self):
        for cc in "gcc -O2 -g", "clang -O2 -g", "clang -O2 -g -no-pie", "clang -O2 -g -static":
            with self.subTest(cc):
                stepper = build("model_stepper.c", "model_work.c", cc=cc, harness=False)
                self.assertMatchesStepping(build("model_caller.c", "model_work.c", cc=cc), stepper)

    def test_a_library_built_by_clang_is_counted_however_it_is_found(self):
        library = self.library("clang -O2 -g")
        stepper = build("model_stepper.c", link=[library], harness=False)
        by_name = [f"-L{library.parent}", "-lwork", "-Wl,-rpath,$ORIGIN/lib"]
        for link in [library], by_name, [*by_name, "-Wl,--disable-new-dtags"]:
            with self.subTest(link):
                binary = shutil.copy(build("model_caller.c", link=link), self.dir)
                self.assertMatchesStepping(binary, stepper)

    def test_a_library_that_is_opened_at_run_time_is_counted(self):
        library = self.library("clang -O2 -g")
        stepper = build("model_stepper.c", link=[library], harness=False)
        link = ["-Wl,-rpath,$ORIGIN/lib"]
        binary = shutil.copy(build("model_caller.c", cc="gcc -O2 -g -DPLUGIN", link=link), self.dir)
        for name in library.name, library:
            with self.subTest(name):
                self.assertMatchesStepping(binary, stepper, env={"PLUGIN": name})


class Limits(Case):
    def setUp(self):
        super().setUp()
        self.binary = build("model_cpu.c")

    def assertDiverges(self, way):
        done = model(self.binary, f"Dispatch/by={way}")
        (line,) = results(done.stdout)
        self.assertNotIn("instructions/op", line.values)
        self.assertBetween(line.values["sim-instructions/op"], 2000, 2010)
        self.assertIn("native_path", done.stderr)

    def test_other_code_under_callgrind_is_sim_instructions(self):
        self.assertDiverges("asking")

    def test_dispatch_on_cpuid_is_noticed(self):
        if "sha_ni" not in pathlib.Path("/proc/cpuinfo").read_text():
            self.skipTest("this CPU has no SHA instructions for valgrind to hide")
        self.assertDiverges("cpuid")

    def test_a_path_that_few_iterations_miss_is_no_other_code(self):
        self.assertBetween(instructions(model(self.binary, "RarePath"))["RarePath"], 2, 20)

    def test_an_instruction_that_valgrind_lacks_costs_only_its_counts(self):
        done = model(self.binary, "Avx512|Plain")
        lines = by_name(done.stdout)
        self.assertIn("ns/op", lines["Avx512"].values)
        self.assertNotIn("instructions/op", lines["Avx512"].values)
        self.assertIn("instructions/op", lines["Plain"].values)
        self.assertRegex(done.stderr, "left out.*AVX-512")

    def test_without_valgrind_the_time_still_prints(self):
        done = model(self.binary, "Plain", env={"PATH": self.dir})
        (line,) = results(done.stdout)
        self.assertEqual(set(line.values), {"ns/op", "B/op", "allocs/op"})
        self.assertRegex(done.stderr, "left out.*valgrind is not on PATH")


class Commands(Case):
    flags = ("-counter-source", "model", "-counters", "instructions")

    def count(self, *command):
        (line,) = results(cperf("exec", *self.flags, "--", *command).stdout)
        return line.values["instructions/op"]

    def test_threads_children_and_execs_each_count_once(self):
        binary = build("model_tree.c", "model_work.c", cc="clang -O2 -g", harness=False)
        # Five shares of ten million, and the start of two programs.
        self.assertBetween(self.count(binary), 50e6, 51e6)

    def dispatch(self, *arguments, prefix=()):
        binary = build("model_dispatch.c", cc="gcc -O2 -g -fno-builtin", harness=False)
        done = run(*prefix, CPERF, "exec", *self.flags, "-count", 2, "--", binary, *arguments)
        return [line.values for line in results(done.stdout)], done.stderr

    def test_a_command_that_takes_another_path_has_sim_instructions_on_every_line(self):
        if not sampling.perf_is_allowed():
            self.skipTest("perf_event_open is refused")
        lines, notes = self.dispatch()
        for values in lines:
            self.assertIn("sim-instructions/op", values)
            self.assertNotIn("instructions/op", values)
        self.assertRegex(notes, "did not run, most of it in native_path")

    def test_time_in_plt_stubs_is_no_other_path(self):
        lines, _ = self.dispatch("stub")
        self.assertIn("instructions/op", lines[0])

    def test_a_count_that_could_not_be_checked_says_so(self):
        _, notes = self.dispatch(prefix=sampling.without_perf())
        self.assertRegex(notes, "not checked against a native run.*seccomp")

    def test_the_timeout_covers_the_run_under_callgrind(self):
        script = 'test -e "$0" && exec sleep 100; : > "$0"'
        command = ["sh", "-c", script, self.dir / "mark"]
        done = cperf("exec", *self.flags, "-timeout", "2s", "--", *command, timeout=60)
        self.assertNotIn("instructions/op", results(done.stdout)[0].values)
        self.assertRegex(done.stderr, "left out.*under callgrind.*-timeout")
