"""Both pprofs on exact and heap profiles."""

import re

from support import Case, build, by_name, cperf, run

TOOLS = ["pprof"], ["go", "tool", "pprof"]


class Pprof(Case):
    def test_the_exact_profile_shows_the_unrolled_loop(self):
        path = self.dir / "count.pb.gz"
        flags = ["-counter-source", "model", "-counters", "instructions", "-benchtime", "10x"]
        done = cperf(
            *flags,
            "-bench",
            "Varints/samples=2000$/lang=c/impl=(loop|unrolled)",
            "-countprofile",
            path,
        )
        lines = by_name(done.stdout).values()
        self.assertEqual(len(lines), 2)
        for tool in TOOLS:
            for line in lines:
                with self.subTest(tool=tool, name=line.name):
                    focus = [*tool, f"-tagfocus=benchmark={re.escape(line.name)}"]
                    top = run(*focus, "-top", "-nodefraction=0", path).stdout
                    total = int(re.search(r"accounting for (\d+)", top)[1])
                    self.assertAlmostEqual(total, line.values["instructions/op"] * 10, delta=5)
                    self.assertIn("<<", run(*focus, "-list", "varint", path).stdout)

                    code = run(*focus, "-disasm", "varint", path).stdout
                    ran = "\n".join(re.findall(r"(?m)^ +\d+ +\d+ .*", code))
                    variable_shift = bool(re.search(r"(?i)shl\w*\s+%?cl,", ran))
                    self.assertEqual(variable_shift, "impl=loop" in line.name)

    def test_the_heap_profile_opens_as_one_of_gos(self):
        path = self.dir / "heap.pb.gz"
        flags = ["-benchtime", "100x", "-memprofile", path, "-memprofilerate", "1"]
        cperf("run", *flags, "-bench", "Sites|Leaks", build("heap_use.c"))
        for tool in TOOLS:
            with self.subTest(tool):
                top = [*tool, "-top", "-nodefraction=0"]
                self.assertRegex(run(*top, "-alloc_objects", path).stdout, r" 300 .* small_site")
                held = run(*top, "-inuse_space", "-unit=B", path).stdout
                self.assertRegex(held, r" 6400B .* BenchmarkLeaks")
                self.assertIn("malloc(size)", run(*tool, "-list", "take", path).stdout)
                self.assertIn("BenchmarkSites", run(*tool, "-tags", path).stdout)
