"""Which benchmarks `cperf ab` calls the same code, when only data differs."""

import json
import shutil

from gbench import suite
from support import PROGRAMS, Case, build, cperf, run

SLOW_SET_UP = """#include <cperf.h>
#include <stdlib.h>
CPERF_BENCH(Late) { if (system(getenv("SET_UP"))) abort(); CPERF_LOOP(b) cperf_keep(1); }
int unused(void) { return UNUSED; }
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""


class Data(Case):
    """Only a benchmark that is not the same code is measured long enough to meet a rare cost."""

    def changed(self, old, new):
        # A change in time that is significant by chance may be `moved`, and so the same code.
        flags = ["-count", 2, "-benchtime", "2ms", "-alpha", "1e-6"]
        done = cperf("ab", "-format", "json", *flags, old, new)
        found = json.loads(done.stdout)["benchmarks"]
        return [one["name"].removeprefix("Benchmark") for one in found if not one.get("same_code")]

    def built(self, change, flags="", compiler="g++"):
        return suite("rare_data", cc=f"{compiler} -O2 {flags} -DCHANGE={change}")

    def test_other_data_counts_for_the_benchmark_that_has_it(self):
        names = ["Table", "Pointer", "Number", "Main", "Constructor", "Store/Fixture"]
        for change, name in enumerate([*names, "Swapped", "Renamed"], 1):
            self.assertEqual(self.changed(self.built(0), self.built(change)), [name])

    def test_a_constant_without_a_symbol_counts_for_the_benchmark_that_has_it(self):
        for compiler, names in (
            ("g++", {9: "Text", 10: "TextPointer", 11: "Local", 12: "Switch", 15: "String"}),
            ("clang++", {12: "Switch", 16: "Names"}),
        ):
            for change, name in names.items():
                sides = [self.built(number, compiler=compiler) for number in (0, change)]
                self.assertEqual(self.changed(*sides), [name])

    def test_a_thread_local_variable_counts(self):
        for change, flags in ((13, ""), (14, "-DSETS_THREAD_LOCAL")):
            self.assertIn("Thread", self.changed(self.built(0, flags), self.built(change, flags)))

    def test_data_that_only_moved_is_the_same(self):
        for flags in ("", "-no-pie -fno-pie", "-Wl,-z,pack-relative-relocs", "-fuse-ld=lld"):
            self.assertEqual(self.changed(self.built(0, flags), self.built(99, flags)), ["Added"])

    def test_a_change_in_a_library_counts_for_the_benchmarks_that_use_that_part(self):
        source = PROGRAMS / "verdicts" / "library_data.c"
        for flags in ("-fPIE", "-fPIC -fuse-ld=lld"):
            sides = [self.dir / flags / side / "bench" for side in ("old", "new")]
            for period, path in zip((4096, 8192), sides, strict=True):
                path.parent.mkdir(parents=True)
                cc = f"gcc -O2 -shared -fPIC -Wl,-soname,libdata.so -DPERIOD={period}"
                library = build(source, cc=cc, harness=False)
                link = [library, "-Wl,-z,lazy,-rpath,$ORIGIN"]
                shutil.copy(library, path.parent / "libdata.so")
                shutil.copy(build(source, cc=f"gcc -O2 {flags}", link=link), path)
            self.assertEqual(self.changed(*sides), ["Variable", "Table", "Hook", "Call"])

    def test_a_set_up_that_is_slow_under_the_tracer_is_let_go_and_counts_as_changed(self):
        source, log = self.write("late.c", SLOW_SET_UP), self.dir / "log"
        sides = [build(source, cc=f"gcc -O2 -DUNUSED={n}") for n in (1, 2)]
        traced = "grep -q 'TracerPid:.[1-9]' /proc/$$/status"
        env = {"SET_UP": f"if {traced}; then while {traced}; do sleep 0.1; done; echo >> {log}; fi"}
        words = ["-format", "json", "-count", 2, "-benchtime", "2ms", *sides]
        [found] = json.loads(cperf("ab", *words, env=env).stdout)["benchmarks"]
        self.assertEqual((found["status"], found["same_code"]), ("compared", False))
        self.assertEqual(log.read_text(), "\n")

    def test_a_stripped_program_with_other_data_is_not_the_same_code(self):
        sides = [self.dir / "old", self.dir / "new"]
        for change, path in enumerate(sides):
            run("strip", "-o", path, self.built(change))
        self.assertIn("Table", self.changed(*sides))
