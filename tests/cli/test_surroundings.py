"""What must change nothing: a crowd of benchmarks, a locale, line ends and blanks in paths."""

import json
import os
import resource
import shutil

from support import PROGRAMS, Case, build, cperf, results, run

QUICK = ["-counters", "none", "-cpu", "1", "-benchtime", "3x"]


def with_descriptors(count):
    """Sampling takes one more for each CPU."""
    limit = count + os.cpu_count()
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))


class Crowd(Case):
    def test_ten_thousand_benchmarks_are_listed(self):
        names = cperf("run", "-list", ".", build("crowd.c")).stdout.split()
        self.assertEqual(names, [f"BenchmarkMember/n={i}" for i in range(10000)])

    def test_no_descriptor_is_kept_from_one_benchmark_to_the_next(self):
        flags = [*QUICK, "-counters", "page-faults", "-bench", "Member/n=99[0-3].$", "-memstats"]
        flags += ["-cpuprofile", self.dir / "cpu", "-memprofile", self.dir / "heap"]
        found = results(
            cperf("run", *flags, build("crowd.c"), preexec_fn=with_descriptors(25)).stdout
        )
        self.assertEqual(len(found), 40)
        self.assertEqual(len({result.values["descriptors"] for result in found}), 1)

    def test_nor_from_one_pair_to_the_next(self):
        flags = [*QUICK, "-count", 40, "-bench", "Member/n=7$", build("crowd.c"), build("crowd.c")]
        self.assertIn("40 pairs", cperf("ab", *flags, preexec_fn=with_descriptors(25)).stdout)


class Variations(Case):
    def test_a_decimal_comma_in_cperf_and_in_the_benchmark(self):
        run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.dir / "de_DE")
        german = {"LOCPATH": self.dir, "LC_ALL": "de_DE"}
        binary, flags = build("crowd.c"), [*QUICK, "-bench", "Member/n=1234$"]
        text = cperf("run", *flags, "-timeout", "60.5s", binary, env=german).stdout
        values = results(text)[0].values
        self.assertEqual((values["comma"], values["quarters"]), (1, 1234.25))

        paired = cperf("ab", *flags, "-count", 2, "-format", "json", binary, binary, env=german)
        self.assertIn("1234.25", json.dumps(json.loads(paired.stdout)))

        rust = self.write("rust.txt", "test a ... bench: 1,234.5 ns/iter (+/- 1.5)\n")
        ours = self.write("ours.txt", text)
        for words in (["compare", "-alpha", "0.5", ours, ours], ["convert", "libtest", rust]):
            self.assertEqual(cperf(*words, env=german).stdout, cperf(*words).stdout)

    def test_line_ends_and_a_byte_order_mark_in_results(self):
        text = (
            "pkg: a\nUnit x better=higher\nBenchmarkA 1 5.5 ns/op 2 x\nBenchmarkA 1 6 ns/op 3 x\n"
        )
        variants = [text, "\ufeff" + text, text.replace("\n", "\r\n"), text.replace("\n", "\r")]
        tables = {
            cperf("compare", self.write("a b.txt", one)).stdout for one in [*variants, text[:-1]]
        }
        self.assertEqual(len(tables), 1)
        self.assertIn("5.750n", tables.pop())

    def test_blanks_in_every_path_and_a_source_saved_on_windows(self):
        home = self.dir / "my 100% files"
        (home / "tmp dir").mkdir(parents=True)
        shutil.copy(PROGRAMS / "explain" / "case.h", home)
        text = (PROGRAMS / "explain" / "sum.c").read_text()
        source = self.write(home / "the sum.c", "\ufeff" + text.replace("\n", "\r\n"))
        options = {"env": {"TMPDIR": home / "tmp dir"}, "cwd": home}
        for level in ("2", "3"):
            flags = [
                "-cc",
                f"gcc -O{level} -g",
                "-o",
                f"sum {level}",
                "-countprofile",
                f"O {level}.pb",
            ]
            cperf("run", *QUICK, *flags, source, **options)
        report = cperf("explain", "O 2.pb", "O 3.pb", **options).stdout
        self.assertIn("vectorized in new: sum, the sum.c:", report)
        self.assertRegex(report, r"the sum\.c:\d+  total \+= v\[i\];")
        self.assertNotIn("\r", report)
        self.assertEqual(list((home / "tmp dir").iterdir()), [])
