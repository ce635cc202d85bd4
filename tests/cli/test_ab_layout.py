"""`cperf ab` on code that has only moved, and on changes that must not pass for that."""

import json
import shutil

from support import BUILD, MANY_PAIRS, PROGRAMS, TRACEABLE, Case, build, cperf, run

CC = "gcc -O2 -fno-toplevel-reorder"
FIXED = ["-count", 8, "-benchtime", "5ms"]
CALLER = """#include <cperf.h>
void step(void), flush(void);
CPERF_BENCH(Step) { long n = 0; CPERF_LOOP(b) { step(); if (++n == 1L << 40) flush(); } }
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""
LIBRARY = """
void step(void) { for (int i = 0; i < STEP; i++) __asm__ volatile("imul %%eax, %%eax" ::: "eax"); }
__attribute__((noipa)) void put(void) { for (int i = 0; i < FLUSH; i++) __asm__ volatile(""); }
__attribute__((noipa)) void put_all(void) { put(); put(); }
void flush(void) { put_all(); put_all(); }
"""
HOOKS = """#include <cperf.h>
struct sink { virtual void open() = 0; virtual void flush() = 0; };
struct disk : sink { void open() override {} void flush() override { cperf_keep(VIRTUAL); } };
static void callback() { cperf_keep(CALLBACK); }
#define RARELY(call) CPERF_LOOP(b) if (cperf_opaque(0)) call
CPERF_BENCH(Virtual) { sink *to = cperf_opaque((sink *)new disk); RARELY(to->flush()); }
CPERF_BENCH(Callback) { auto call = cperf_opaque(&callback); RARELY(call()); }
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""


def ab(*words, status=0):
    return json.loads(cperf("ab", "-format", "json", *words, status=status).stdout)


class Linked(Case):
    def linked(self, old, new, *flags):
        source = PROGRAMS / "verdicts/moved_code.c"
        return ab(*flags, "-cc", f"{old} -DPAD=0", "-cc", f"{new} -DPAD=16", source)["benchmarks"]

    def test_padding_passes_a_gate_at_four_offsets(self):
        for found in self.linked(CC, CC, "-fail-above", "ns/op=2%"):
            self.assertEqual((found["offsets"], found["moved"]), (4, False))
            self.assertEqual(found["pairs"] % 4, 0)

    def test_the_code_moves_with_other_compilers_and_linkers(self):
        pair = ["clang -O2 -ffunction-sections -Wl,--gc-sections", "gcc -O2 -flto -fuse-ld=gold"]
        [found] = self.linked(*pair, *FIXED, "-bench", "Skip")
        self.assertEqual((found["offsets"], found["same_code"]), (4, False))

    def test_code_that_absorbs_the_padding_is_not_said_to_have_moved(self):
        aligned = "gcc -O2 -falign-functions=64"
        [found] = self.linked(aligned, aligned, *FIXED, "-bench", "Skip")
        self.assertEqual(found["offsets"], 1)

    def test_the_linker_pads_any_build_and_leaves_its_output_as_it_was(self):
        source = self.write("main.c", "int main(void) { return 0; }")
        (self.dir / "links").mkdir()
        env = {"COMPILER_PATH": BUILD / "libexec/cperf", "CPERF_PADDING": self.dir / "links"}
        run("gcc", source, "-o", self.dir / "plain")
        run("gcc", source, "-o", self.dir / "own", env=env)
        self.assertEqual((self.dir / "own").read_bytes(), (self.dir / "plain").read_bytes())
        [links] = (self.dir / "links").iterdir()
        symbols = [run("nm", links / str(size)).stdout.split() for size in (0, 16, 32, 48)]
        starts = [int(words[words.index("main") - 2], 16) for words in symbols]
        self.assertEqual([start - starts[0] for start in starts], [0, 16, 32, 48])


class Prebuilt(Case):
    def test_padding_passes_a_gate_as_the_same_code(self):
        for flag, pad in (("", 32), ("-no-pie -fno-pie", 16)):
            sides = [build("verdicts/moved_code.c", cc=f"{CC} {flag} -DPAD={n}") for n in (0, pad)]
            report = ab("-fail-above", "ns/op=2%", "-bench", "Zeros|Skip|Clears", *sides)
            for found in report["benchmarks"]:
                time = found["units"]["ns/op"]
                self.assertTrue(found["same_code"])
                if time["significant"] and time["change"] > 0.02:
                    self.assertTrue(found["moved"] and time["moved"])

    def test_other_data_is_never_called_moved(self):
        sides = [build("verdicts/other_data.c", cc=f"{CC} -DNEW={n}") for n in (0, 1)]
        gate = ["-fail-above", "ns/op=20%,B/op=0", *sides]
        report = ab(*FIXED, *gate, status=3)
        self.assertEqual([found["moved"] for found in report["benchmarks"]], [False] * 9)
        # How much slower the others are depends on the CPU and its load.
        report = ab(*MANY_PAIRS, "-bench", "Trips|Allocates", *gate, status=3)
        self.assertEqual([found["moved"] for found in report["benchmarks"]], [False] * 2)
        self.assertIn("other data may explain", str(report["benchmarks"]))
        failures = {text.split(" went")[0] for text in report["gate"]["failures"]}
        self.assertLessEqual({"Trips: sec/op", "Allocates: B/op"}, failures)

    def test_a_short_run_does_not_call_a_slower_system_call_moved(self):
        sides = [build("verdicts/other_data.c", cc=f"{CC} -DNEW={n}") for n in (0, 1)]
        [found] = ab(*MANY_PAIRS, "-bench", "Reads", *sides)["benchmarks"]
        self.assertEqual((found["units"]["ns/op"]["significant"], found["moved"]), (True, False))

    def with_library(self, name, step, flush):
        library = self.write(f"{name}/library.c", LIBRARY)
        flags = [f"-DSTEP={step}", f"-DFLUSH={flush}", "-O2", "-shared", "-fPIC"]
        run("gcc", *flags, library, "-o", library.parent / "libstep.so")
        link = [f"-L{library.parent}", "-lstep", "-Wl,-rpath,$ORIGIN"]
        return shutil.copy(build(self.write("caller.c", CALLER), link=link), library.parent)

    def test_a_change_in_a_library_counts_even_if_it_has_not_run_and_lies_deep(self):
        old = self.with_library("old", 100, 100)
        gate = ["-fail-above", "ns/op=20%", *MANY_PAIRS, old]
        [found] = ab(*gate, self.with_library("slower", 300, 100), status=3)["benchmarks"]
        self.assertEqual((found["same_code"], found["moved"]), (False, False))
        [found] = ab(*FIXED, old, self.with_library("rare", 100, 300))["benchmarks"]
        self.assertFalse(found["same_code"])

    def test_a_change_behind_a_pointer_counts_for_the_benchmark_that_has_it(self):
        source = self.write("hooks.cc", HOOKS)
        for cc in ("g++ -O2 -fno-devirtualize", "g++ -O2 -fno-devirtualize -no-pie -fno-pie"):
            old = build(source, cc=f"{cc} -DVIRTUAL=1 -DCALLBACK=1")
            for virtual, callback in ((2, 1), (1, 2)):
                new = build(source, cc=f"{cc} -DVIRTUAL={virtual} -DCALLBACK={callback}")
                found = ab("-count", 2, "-benchtime", "3ms", old, new)["benchmarks"]
                self.assertEqual([one["same_code"] for one in found], [virtual == 1, callback == 1])

    def test_without_the_tracer_only_identical_files_are_the_same_code(self):
        sides = [build("verdicts/moved_code.c", cc=f"{CC} -DPAD={n}") for n in (0, 32)]
        # A process has one tracer at most, so under strace -f cperf cannot be it.
        outer = ["strace", "-f", "-o", "/dev/null", "-e", "trace=none", BUILD / "bin/cperf", "ab"]
        words = [*outer, "-format", "json", "-count", 2, "-benchtime", "3ms", "-bench", "Zeros"]
        for new, same in ((sides[1], False), (sides[0], True)):
            [found] = json.loads(run(*words, sides[0], new, env=TRACEABLE).stdout)["benchmarks"]
            self.assertEqual((found["same_code"], found["moved"]), (same, False))
