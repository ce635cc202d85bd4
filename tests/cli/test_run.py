"""`cperf run`: names, flags, output, and building from source."""

import os
import pty
import re
import subprocess

from support import BUILD, CPERF, PROGRAMS, Case, build, by_name, cperf, results, run

QUICK = ["-counters", "none", "-cpu", "1", "-benchtime", "10x"]
NAMES = [
    "BenchmarkZeta/n=1/word=plain",
    "BenchmarkZeta/n=1/word=two_words",
    "BenchmarkZeta/n=0x10/word=plain",
    "BenchmarkZeta/n=0x10/word=two_words",
    "BenchmarkEmpty",
    "BenchmarkSleeps/part=timed",
    "BenchmarkSleeps/part=paused",
    "BenchmarkThreads",
    "BenchmarkAdded/k=5",
    "BenchmarkAdded/k=5#01",
    "BenchmarkAdded/a_b_c\\x01/k=-6",
]
SMALLEST = """#include <cperf.h>
int answer(void);
CPERF_BENCH(Small) { CPERF_LOOP(b) { cperf_keep(b); } cperf_metric(b, ANSWER, "answer"); }
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""


def api(cc="gcc -O2"):
    return build("api.c", cc=f"{cc} -D_GNU_SOURCE")


def listed(*flags, binary=None):
    return cperf("run", "-list", ".", *flags, binary or api()).stdout.split()


class Names(Case):
    def test_names_come_in_source_order_even_with_lto(self):
        self.assertEqual(listed(), NAMES)
        self.assertEqual(listed(binary=api("gcc -O2 -flto")), NAMES)

    def test_patterns_go_part_by_part(self):
        self.assertEqual(listed("-bench", "Zeta//two words"), [NAMES[1], NAMES[3]])
        self.assertEqual(listed("-bench", "Zeta/=1$/plain|Empty"), [NAMES[0], NAMES[4]])
        self.assertEqual(listed("-bench", "Sleeps", "-skip", "Sleeps/timed"), [NAMES[6]])
        self.assertEqual(cperf("run", "-list", "part=t", api()).stdout.split(), [NAMES[5]])

    def test_a_pattern_that_matches_nothing_shows_near_names(self):
        done = cperf("run", "-bench", "Emtpy", api(), status=2)
        self.assertIn("did you mean BenchmarkEmpty", done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertIn("between slashes", cperf("run", "-bench", "n=1", api(), status=2).stderr)

    def test_a_seed_gives_one_order_and_keeps_families_together(self):
        orders = [listed("-shuffle", seed) for seed in (1, 1, 2, 3)]
        self.assertEqual(orders[0], orders[1])
        self.assertGreater(len({tuple(order) for order in orders}), 1)
        for order in orders:
            self.assertCountEqual(order, NAMES)
            self.assertEqual(order[order.index(NAMES[0]) :][:4], NAMES[:4])

    def test_shards_part_the_names_whatever_else_is_chosen(self):
        shards = [listed("-shard", f"{i}/3") for i in (1, 2, 3)]
        self.assertCountEqual(sum(shards, []), NAMES)
        without_zeta = [name for name in shards[0] if "Zeta" not in name]
        self.assertEqual(listed("-shard", "1/3", "-skip", "Zeta"), without_zeta)


class Api(Case):
    def test_parameters_arguments_and_metrics_reach_the_line(self):
        lines = by_name(cperf("run", *QUICK, api()).stdout)
        zeta = lines["Zeta/n=0x10/word=two_words"]
        self.assertEqual(zeta.iterations, 10)
        self.assertEqual([zeta.values[unit] for unit in ("n", "letters", "ran")], [16, 3, 10])
        self.assertAlmostEqual(zeta.values["MB/s"] * zeta.values["ns/op"], 1e6, delta=100)
        added = [lines[name.removeprefix("Benchmark")].values for name in NAMES[-3:]]
        self.assertEqual([(v["arg"], v["k"]) for v in added], [(11, 5), (22, 5), (33, -6)])

    def test_cperf_iterations_includes_the_warm_up(self):
        done = cperf("run", *QUICK, "-benchtime", "5ms", "-bench", "Zeta/=1/plain", api())
        [line] = results(done.stdout)
        self.assertEqual(line.values["miscounted"], 0)
        self.assertGreaterEqual(line.values["ran"], line.iterations)
        self.assertGreaterEqual(line.iterations * line.values["ns/op"], 4.99e6)

    def test_parallel_loops_run_together_and_share_the_iterations(self):
        done = cperf("run", *QUICK, "-cpu", "1, 3,", "-bench", "Threads", api())
        lines = by_name(done.stdout)
        self.assertEqual(list(lines), ["Threads", "Threads-3"])
        values = lines["Threads-3"].values
        self.assertEqual([values[u] for u in ("total", "iterations", "numbers")], [10, 10, 0b111])

    def test_paused_time_is_left_out_and_bounded(self):
        done = cperf("run", *QUICK, "-benchtime", "20ms", "-bench", "Sleeps", api())
        timed, paused = results(done.stdout)
        self.assertGreater(timed.values["ns/op"], 1e6)
        self.assertLessEqual(paused.iterations, 7 * 20)
        self.assertRegex(done.stderr, "part=paused is paused most of the time.* 5 times -benchtime")

        # Load only adds time, and no run that timed the sleep could take less than it.
        again = ["-benchtime", "1x", "-count", 20, "-bench", "Sleeps/paused"]
        lines = results(cperf("run", *QUICK, *again, api()).stdout)
        self.assertLess(min(line.values["ns/op"] for line in lines), 0.5e6)

    def test_a_pause_that_costs_more_than_the_work_is_noted(self):
        source = self.write(
            "pauses.c",
            SMALLEST.replace("cperf_keep(b);", "cperf_pause(b); cperf_resume(b);"),
        )
        binary = build(source, cc="gcc -O2 -DANSWER=1")
        runs = (cperf("run", *QUICK, "-benchtime", "10ms", binary) for _ in range(50))
        self.assertTrue(any("pausing costs more than the work" in done.stderr for done in runs))

    def test_an_empty_body_ends_and_is_noted(self):
        done = cperf("run", *QUICK, "-benchtime", "1h", "-bench", "Empty", api())
        self.assertEqual(results(done.stdout)[0].iterations, 10**9)
        # On a contended core even an empty loop can look slow in one run.
        runs = (
            cperf("run", *QUICK, "-benchtime", "5ms", "-bench", "Empty", api()) for _ in range(50)
        )
        self.assertTrue(any("may have been optimized away" in done.stderr for done in runs))
        done = cperf("run", *QUICK, "-benchtime", "5ms", "-bench", "Added", api())
        self.assertEqual(done.stderr, "")


class Output(Case):
    def test_the_only_config_lines_are_gos(self):
        for flags, keys in [([], ["goos", "goarch", "cpu"]), (["-pkg", "a\nb"], ["pkg"])]:
            text = cperf("run", *QUICK, "-count", 2, *flags, "-bench", "Added", api()).stdout
            others = [line for line in text.splitlines() if not re.match("# |Benchmark", line)]
            found = [line.split(":")[0] for line in others]
            self.assertCountEqual(found, {"goos", "goarch", "cpu", *keys})
            self.assertEqual(len(results(text)), 6)
            for key in ("compiler", "build-id", "allocator", "kernel"):
                self.assertRegex(text, rf"\n# {key}: \S")

    def test_the_suffix_is_the_usable_cpus_and_pin_makes_it_one(self):
        cpus = sorted(os.sched_getaffinity(0))
        flags = ["-counters", "none", "-benchtime", "1x", "-bench", "Added/5$", api()]
        [line] = results(cperf("run", *flags).stdout)
        self.assertEqual(line.name, "BenchmarkAdded/k=5" + f"-{len(cpus)}" * (len(cpus) > 1))
        [line] = results(cperf("run", "-pin", cpus[-1], *flags).stdout)
        self.assertEqual((line.name, line.values["cpus"]), ("BenchmarkAdded/k=5", 1))

    def test_flags_have_gos_spellings(self):
        flags = ["-test.bench=Empty", "--count", 2, "-test.benchmem=false", "-run", "^$", "-v"]
        text = cperf("run", api(), *QUICK, *flags).stdout
        self.assertEqual([list(line.values) for line in results(text)], [["ns/op"]] * 2)
        self.assertIn("\nBenchmarkEmpty\n", text)

    def test_bad_usage_exits_2_and_names_the_cause(self):
        for words, cause in [
            (["-bnech", "x"], "did you mean -bench"),
            (["-ben", "x"], "unknown flag -ben"),
            (["-benchtime", "5"], '"5" for -benchtime'),
            (["-benchtime", "0x"], '"0x" for -benchtime'),
            (["-timeout", "soon"], '"soon" for -timeout'),
            (["-bench", "a/(b"], 'bad regexp "(b"'),
            (["-cpu", "1,0"], "-cpu"),
            (["-pin", "5000"], "no such CPU"),
            (["-shard", "0/2"], "-shard"),
            (["-counters", "cylces"], "cycles"),
            (["-benchmem", "false"], 'unexpected argument "false"'),
            (["-count"], "-count needs a value"),
        ]:
            with self.subTest(words):
                done = cperf("run", api(), *words, status=2)
                self.assertIn(cause, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_help_and_version(self):
        self.assertRegex(cperf("-version").stdout, r"^cperf \d+\.\d+\.\d+\n$")
        self.assertRegex(cperf("-help").stdout, r"(?s)\n  compare .*-benchtime.*Example")
        self.assertIn("did you mean compare", cperf("compre", status=2).stderr)

    def test_progress_shows_on_a_terminal_alone(self):
        words = [CPERF, "run", *QUICK, "-benchtime", "900x", "-bench", "Sleeps/timed", api()]
        ours, theirs = pty.openpty()
        with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
            env = {**os.environ, "TERM": "xterm"}
            done = subprocess.run(words, stdout=subprocess.PIPE, stderr=terminal, env=env)
            os.set_blocking(ours, False)
            self.assertRegex(screen.read(4096), rb"\[1/1\] \d+ s  BenchmarkSleeps")
        self.assertNotIn(b"\033", done.stdout)
        self.assertEqual(run(*words).stderr, "")


class Starting(Case):
    def test_a_binary_hands_itself_to_cperf(self):
        flags = [*QUICK, "-bench", "Empty", "-count", 2]
        for env in [{"CPERF": CPERF}, {"CPERF": "", "PATH": CPERF.parent}]:
            self.assertEqual(len(results(run(api(), *flags, env=env).stdout)), 2)
        self.assertIn("$CPERF", run(api(), env={"CPERF": "", "PATH": self.dir}, status=1).stderr)

    def test_single_needs_no_other_process(self):
        trace = ["strace", "-f", "-qq", "-e", "trace=process,perf_event_open"]
        done = run(*trace, api(), "-single", "Sleeps/part=timed", "-benchtime", "3x")
        self.assertEqual(results(done.stdout)[0][:2], ("BenchmarkSleeps/part=timed", 3))
        self.assertEqual(re.findall(r"^\w+", done.stderr, re.MULTILINE), ["execve", "exit_group"])
        self.assertIn(NAMES[0], run(api(), "-single", "Zeta", status=2).stderr)

    def test_single_takes_a_name_as_printed_and_flags_as_run_does(self):
        for words, name in [
            (["--benchtime=6x", "-single=BenchmarkThreads-3"], "BenchmarkThreads-3"),
            (["-cpu", 1, "-single", "Threads-3", "-benchtime", "6x"], "BenchmarkThreads"),
            (["-benchtime", "6x", "-single", NAMES[-1]], NAMES[-1]),
        ]:
            self.assertEqual(results(run(api(), *words).stdout)[0][:2], (name, 6))
        for words in (["Threads-x"], ["Threads", "-count", 2], ["Threads", "-cpu", 0], []):
            run(api(), "-single", *words, status=2)

    def test_what_is_no_benchmark_is_refused(self):
        self.assertIn("not a cperf benchmark", cperf("run", "/bin/true", status=1).stderr)
        self.assertIn("No such file", cperf("run", self.dir / "gone", status=1).stderr)
        self.assertIn("neither", cperf("run", self.write("a.txt", ""), status=1).stderr)

    def test_sources_build_in_private_and_leave_nothing(self):
        source = self.write("a b/it's;.c", SMALLEST)
        (self.dir / "tmp").mkdir()
        flags = [*QUICK, "-cc", "clang -O2 '-DANSWER=40 + 2'", source]
        done = cperf("run", *flags, env={"TMPDIR": self.dir / "tmp"})
        self.assertEqual(results(done.stdout)[0].values["answer"], 42)
        self.assertEqual(list((self.dir / "tmp").iterdir()), [])
        cperf("run", *flags, "-o", self.dir / "kept")
        self.assertEqual(listed(binary=self.dir / "kept"), ["BenchmarkSmall"])

    def test_a_compiler_flag_in_the_wrong_place_gets_a_hint(self):
        for flag in ("-O3", "-lm", "-I.", "-std=c11"):
            self.assertIn("go in -cc", cperf("run", "a.c", flag, status=2).stderr)
        self.assertIn("did you mean -list", cperf("run", "a.c", "-lis", status=2).stderr)

    def test_a_language_in_cc_holds_for_the_sources_alone(self):
        for cc in ("g++", "clang++"):
            flags = [*QUICK, "-cc", f"{cc} -O2 -Werror -x c++ \"-DANSWER=sizeof 'a'\""]
            done = cperf("run", *flags, self.write("a.c", SMALLEST))
            self.assertEqual(results(done.stdout)[0].values["answer"], 1)

    def test_a_compile_error_is_shown(self):
        done = cperf("run", self.write("bad.c", SMALLEST), status=1)
        self.assertRegex(done.stderr, "(?s)ANSWER.*cannot build")

    def test_the_users_own_zlib_runs(self):
        own = self.write("z.c", "unsigned long zlibCompileFlags(void) { return 12345; }")
        run("gcc", "-shared", "-fPIC", "-Wl,-soname,libz.so.1", own, "-o", self.dir / "libz.so.1")
        (self.dir / "libz.so").symlink_to("libz.so.1")
        source = self.write("b.c", "#include <zlib.h>\n" + SMALLEST)
        cc = "gcc -O2 '-DANSWER=zlibCompileFlags()'"
        done = cperf("run", *QUICK, "-cc", cc, source, "--", "-L.", "-lz", cwd=self.dir)
        self.assertEqual(results(done.stdout)[0].values["answer"], 12345)

    def test_a_shared_library_among_the_files_stays_in_the_link(self):
        benchmarks, main = SMALLEST.replace("ANSWER", "42").split("int main")
        library, include = self.dir / "libsmall.so", f"-I{BUILD / 'include'}"
        run("gcc", "-O2", "-shared", "-fPIC", include, self.write("a.c", benchmarks), "-o", library)
        source = self.write("main.c", f"#include <cperf.h>\nint main{main}")
        allocator = run("gcc", "-print-file-name=libjemalloc.so").stdout.strip()
        done = cperf("run", *QUICK, source, library, allocator)
        self.assertEqual(results(done.stdout)[0].values["answer"], 42)
        self.assertRegex(done.stdout, "# allocator: .*jemalloc")

    def test_debug_builds_get_a_warning(self):
        flags = [*QUICK, "-bench", "Added"]
        done = cperf("run", *flags, api("gcc -O0"))
        self.assertEqual(done.stderr.count("api.c was built without optimization"), 1)
        for kind in ("undefined", "leak"):
            done = cperf("run", *flags, api(f"gcc -O2 -fsanitize={kind}"))
            self.assertIn(f"built with a sanitizer ({kind.title()}", done.stderr)


class Library(Case):
    def test_it_exports_only_its_own_names_and_the_allocators(self):
        symbols = run("nm", "-g", "--defined-only", "-j", BUILD / "lib" / "libcperf.a").stdout
        allowed = r"cperf_\w+|_Z[nd][wal]\w+|(m|c|re|p?v|aligned_)alloc|(posix_)?memalign"
        allowed += r"|free((_aligned)?_sized)?"
        self.assertIn("cperf_main", symbols.split())
        self.assertEqual([s for s in symbols.split() if not re.fullmatch(allowed, s)], [])
        self.assertEqual(
            re.findall(r"NEEDED +(\S+)", run("objdump", "-p", api()).stdout), ["libc.so.6"]
        )

    def test_keep_and_opaque_take_any_type(self):
        strict = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror"
        for compiler in ("gcc", "clang"):
            for language in ("-std=c11", "-std=c++11 -x c++", "-std=c++17 -x c++"):
                for level in [2] if "c++11" in language else range(4):
                    cc = f"{compiler} {language} -O{level} {strict}"
                    with self.subTest(cc):
                        binary = build(PROGRAMS / "keep.c", cc=cc, link=["-x", "none", "-lstdc++"])
                        run(binary, "-single", "Types", "-benchtime", "2x")

    def test_keep_copies_nothing_and_scalars_stay_in_registers(self):
        for cc in ("gcc -O2 -g", "clang -O2 -g"):
            flags = [*QUICK, "-benchtime", "1000x", "-counters", "instructions", "-skip", "Types"]
            lines = by_name(cperf("run", *flags, build("keep.c", cc=cc)).stdout)
            self.assertBetween(lines["Large"].values["instructions/op"], 2, 3.1)
            self.assertBetween(lines["Registers"].values["instructions/op"], 4, 9.1)
