"""`cperf explain` on what gcc, clang and Go make of many loops, and on two commits of a library."""

import shutil
import unittest

import explain_cases
import support
from explain_cases import QUICK, explain, first_finding

LIBRARY = """#include <stddef.h>
{above}
unsigned checksum(const unsigned *v, size_t n)
{{
    unsigned total = 0;
{within}
    for (size_t i = 0; i < n; i++)
        total += v[i] % {modulus};
    return total;
}}
"""
BENCHMARK = """#include "case.h"
unsigned checksum(const unsigned *v, size_t n);
CASE(, cperf_keep(checksum(v, n)))
"""


class Cases(support.Case):
    pass


explain_cases.add_tests(Cases, lambda row: row.mark != "*")


class WithoutPtrace(support.Case):
    def kinds(self, name, old, new):
        source = explain_cases.DIRECTORY / name
        builds = [support.build(source, cc=f"{cc} -g") for cc in (old, new)]
        benchmark = explain(*QUICK, *builds, ptrace=False)
        return [(finding["kind"], finding["side"]) for finding in benchmark["findings"]]

    def test_an_empty_benchmark_loop_is_no_loop(self):
        found = self.kinds("in_body.c", "gcc -O2", "gcc -O2 -DUNUSED")
        self.assertEqual(found[0], ("eliminated", "new"))

    def test_a_small_loop_is_set_against_all_of_memcpy(self):
        found = self.kinds("copy.c", "gcc -O1", "gcc -O2")
        self.assertEqual(found[0], ("library-call", "new"))


class TwoCommits(support.Case):
    def build(self, tree, shared, **parts):
        source = self.write(f"{tree}/checksum.c", LIBRARY.format(**parts))
        library = source.with_name("libchecksum.so" if shared else "checksum.o")
        support.run(
            "gcc", "-O2", "-g", "-fPIC", "-shared" if shared else "-c", source, "-o", library
        )
        main = self.write(f"{tree}/bench.c", BENCHMARK)
        return support.build(main, cc=f"gcc -O2 -g -I{explain_cases.DIRECTORY}", link=[library])

    def check(self, shared):
        old = self.build("old", shared, above="", within="", modulus=65521)
        above = "\n" * 20 + "unsigned modulus = 65521;"
        new = self.build("new", shared, above=above, within="\n\n\n", modulus="modulus")
        benchmark = explain(*QUICK, old, new)
        self.assertEqual(first_finding(benchmark), "division new checksum")
        self.assertEqual(len(benchmark["findings"]), 1)
        self.assertEqual(benchmark["findings"][0]["file"], str(self.dir / "new" / "checksum.c"))
        self.assertEqual(benchmark["findings"][0]["line"], 31)

    def test_a_static_library(self):
        self.check(shared=False)

    def test_a_shared_library(self):
        self.check(shared=True)


@unittest.skipUnless(shutil.which("go"), "Go is not installed")
class Go(support.Case):
    def test_go_keeps_the_loop_that_c_unrolls(self):
        go, c, binary = self.dir / "go.pb.gz", self.dir / "c.pb.gz", self.dir / "varints.test"
        support.run(support.BUILD / "tests" / "write-fixtures", self.dir, "typical")
        support.run(
            *("go", "test", "-bench", "Varints/samples=2000$", "-cpuprofile", go, "-o", binary),
            cwd=support.ROOT / "tests" / "peers" / "go" / "varints",
            env={"CPERF_FIXTURES": self.dir},
        )
        support.cperf("-bench", "Varints/samples=2000$/./unrolled", "-cpuprofile", c)
        benchmark = explain(go, c)
        self.assertEqual(first_finding(benchmark), "unrolled new varints_unrolled")
        self.assertRegex(benchmark["findings"][0]["text"], "by a register.*guard.*constant shifts")
