"""A flag that names a file to write costs the user no other file."""

import itertools
import os
import unittest

from support import PROGRAMS, Case, build, cperf

QUICK = ["-counters", "none", "-benchtime", "1x"]
SOURCE = PROGRAMS / "sum.c"
GZIP, ELF = b"\x1f\x8b", b"\x7fELF"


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
        self.assertEqual(os.listdir(self.dir), [])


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


if __name__ == "__main__":
    unittest.main()
