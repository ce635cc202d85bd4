"""A flag that names a file to write costs the user no other file."""

import itertools
import os
import signal
import subprocess

from pprof_file import Profile
from support import CPERF, PROGRAMS, Case, build, cperf, run

QUICK = ["-counters", "none", "-benchtime", "1x"]
SOURCE = PROGRAMS / "sum.c"
GZIP, ELF = b"\x1f\x8b", b"\x7fELF"
PASSES_THEN_MISBEHAVES = """
#include <cperf.h>
#include <stdlib.h>
#include <unistd.h>
CPERF_BENCH(First) { CPERF_LOOP(b) { void *p = malloc(8); cperf_keep(p); free(p); } }
CPERF_BENCH(Last) { CPERF_LOOP(b) { LAST; } }
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""


class ForgottenValue(Case):
    def assertRefused(self, words, path, *rest, cause):
        before = path.read_bytes()
        done = cperf(*words, path, *rest, status=2)
        self.assertRegex(done.stderr, f"for {words[-1]}: .*{cause}.*; name the file to write")
        self.assertEqual(path.read_bytes(), before)

    def test_a_profile_or_a_page_replaces_no_source_and_no_program(self):
        commands = [
            (["run", "-cpuprofile"], [SOURCE]),
            (["run", "-memprofile"], [SOURCE]),
            (["run", "-countprofile"], [SOURCE]),
            (["exec", "-cpuprofile"], ["true"]),
            (["http", "-cpuprofile"], []),
            (["explain", "-html"], [build("sum.c"), build("sum.c")]),
        ]
        inputs = [
            (self.write("helper.c", "int helper;"), "a source file"),
            (self.write("helper.hpp", "extern int helper;"), "a source file"),
            (self.write("bench", build("sum.c").read_bytes()), "a program"),
            (self.write("start", "#!/bin/sh\n"), "a program"),
        ]
        for (words, rest), (path, cause) in itertools.product(commands, inputs):
            with self.subTest(words=words, path=path.name):
                self.assertRefused(words, path, *rest, cause=cause)

    def test_a_page_replaces_no_profile(self):
        old = self.write("old.pb.gz", GZIP)
        self.assertRefused(["explain", "-html"], old, "new.pb.gz", cause="a profile")

    def test_a_program_replaces_no_source(self):
        for name in ("helper.c", "helper.h", "libhelper.so"):
            self.assertRefused(["run", "-o"], self.write(name, ELF), SOURCE, cause="a source file")

    def test_the_next_flag_is_not_taken_for_a_name(self):
        for flag, value in itertools.product(("-cpuprofile", "-o"), ("-v", "")):
            done = cperf("run", flag, value, SOURCE, status=2, cwd=self.dir)
            self.assertIn("name the file to write", done.stderr)
        done = cperf("ab", "-save", "-v", build("sum.c"), build("sum.c"), status=2, cwd=self.dir)
        self.assertIn("name the directory", done.stderr)
        self.assertEqual(os.listdir(self.dir), [])


class OneFileTwice(Case):
    def test_two_outputs_are_refused_however_they_are_spelt(self):
        (self.dir / "link").symlink_to(".")
        for flags in (
            ["-cpuprofile", "p", "-memprofile", "./p"],
            ["-countprofile", self.dir / "p", "-memprofile", "link/p"],
            ["-o", "p", "-cpuprofile", "./p"],
            ["-cpuprofile", "p", "-memprofile", "p.bin"],
        ):
            done = cperf("run", *QUICK, *flags, SOURCE, status=2, cwd=self.dir)
            self.assertIn("give each a file of its own", done.stderr)
        self.assertEqual(os.listdir(self.dir), ["link"])

    def log_of(self, flag, program, status):
        """Names a link to standard output, as /dev/stdout is, while that is appended to a log."""
        log, link = self.write("log", "earlier\n"), self.dir / "stdout"
        link.symlink_to("/proc/self/fd/1")
        run(
            "sh",
            "-c",
            '"$@" >> "$0"',
            log,
            CPERF,
            "run",
            *QUICK,
            flag,
            link,
            program,
            status=status,
        )
        self.assertTrue(link.is_symlink())
        return log.read_bytes()

    def test_a_profile_on_standard_output_follows_what_was_printed(self):
        log = self.log_of("-memprofile", build("sum.c"), status=0)
        self.assertRegex(log, b"(?s)^earlier\n.*BenchmarkSum.*\n" + GZIP)

    def test_a_program_is_not_written_to_standard_output(self):
        self.assertEqual(self.log_of("-o", SOURCE, status=1), b"earlier\n")


class KeptProgram(Case):
    def test_it_replaces_no_data(self):
        data = self.write("input.bin", "the only copy")
        for flags in (["-o", data], ["-memprofile", self.dir / "input"]):
            done = cperf("run", *QUICK, *flags, SOURCE, status=1)
            self.assertIn(f"would overwrite {data}", done.stderr)
            self.assertEqual(data.read_text(), "the only copy")

    def test_it_and_its_profile_replace_empty_files_and_those_of_an_earlier_run(self):
        profile, program = self.write("heap", ""), self.write("heap.bin", "")
        for _ in range(2):
            cperf("run", *QUICK, "-memprofile", profile, SOURCE)
            self.assertEqual((profile.read_bytes()[:2], program.read_bytes()[:4]), (GZIP, ELF))

    def test_a_run_that_cannot_start_leaves_the_program_of_the_last_profile(self):
        flags = [*QUICK, "-memprofile", self.dir / "heap"]
        cperf("run", *flags, SOURCE)
        before = (self.dir / "heap.bin").read_bytes()
        for words, status in (
            (["--", "-labsent"], 1),
            (["-bench", "Typo"], 2),
            (["-list", "."], 0),
        ):
            cperf("run", *flags, "-cc", "gcc -O1", SOURCE, *words, status=status)
            self.assertEqual((self.dir / "heap.bin").read_bytes(), before)

    def build_twice(self, *flags):
        """Profiles a passing program. Returns the words that run another build, and the files."""
        source = self.write("two.c", PASSES_THEN_MISBEHAVES)
        words = ["run", "-benchtime", "10x", "-counters", "none", *flags, source]
        cperf(*words, "-cc", "gcc -O2 -DLAST=", cwd=self.dir)
        return words, self.files()

    def files(self):
        return {path.name: path.read_bytes() for path in self.dir.iterdir()}

    def test_an_interrupted_run_leaves_the_old_profile_with_the_old_program(self):
        words, before = self.build_twice("-memprofile", "heap")
        self.assertEqual(set(before), {"two.c", "heap", "heap.bin"})
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
            with subprocess.Popen(
                [CPERF, *words, "-cc", "gcc -O2 '-DLAST=pause()'"],
                stdout=subprocess.PIPE,
                cwd=self.dir,
            ) as process:
                self.assertTrue(any(line.startswith(b"BenchmarkFirst") for line in process.stdout))
                process.send_signal(number)
            self.assertEqual(self.files(), before)

    def test_a_run_without_a_result_replaces_neither_and_one_with_a_result_both(self):
        words, before = self.build_twice("-memprofile", "heap", "-memprofilerate", "1")
        words += ["-cc", "gcc -O2 '-DLAST=_exit(1)'"]
        done = cperf(*words, "-bench", "Last", status=1, cwd=self.dir)
        self.assertIn("--- FAIL: BenchmarkLast", done.stdout)
        self.assertEqual(self.files(), before)
        cperf(*words, status=1, cwd=self.dir)
        after = self.files()
        self.assertEqual(
            {name for name in after if after[name] != before[name]}, {"heap", "heap.bin"}
        )
        mapping = Profile(self.dir / "heap").mappings[0]
        self.assertEqual(mapping.path, str(self.dir.resolve() / "heap.bin"))
        self.assertIn(bytes.fromhex(mapping.build_id), after["heap.bin"])
