"""`cperf explain`: one case of each kind that counts can show, and the ways to name two sides."""

import json
import shutil

import explain_cases
import support
from explain_cases import DIRECTORY, QUICK, count_profiles, explain, first_finding

SUM = DIRECTORY / "sum.c"
VECTORIZED = "vectorized new sum factor=4"
FAILING = """#include <cperf.h>
CPERF_BENCH(Broken) { cperf_fail(b, "no input"); }
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""
FADING = """#include <cperf.h>
CPERF_BENCH(Fades)
{
    static int ops;
    CPERF_LOOP(b)
        for (int i = ops++ < 200 ? 20000 : 6000; i > 0; i--)
            cperf_keep(i);
}
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""


def sum_builds():
    return [support.build(SUM, cc=f"gcc {level} -g") for level in ("-O2", "-O3")]


class Cases(support.Case):
    pass


explain_cases.add_tests(Cases, lambda row: row.mark == "*")


class Live(support.Case):
    def test_the_text_has_the_finding_and_both_sides_code(self):
        text = support.cperf("explain", *QUICK, *sum_builds()).stdout
        line = SUM.read_text().splitlines().index("    for (size_t i = 0; i < n; i++)") + 1
        self.assertRegex(
            text, rf"1\. vectorized in new: sum, sum\.c:{line} +-[\d,]+ instructions/op"
        )
        self.assertRegex(text, r"sum\.c:\d+  total \+= v\[i\];")
        self.assertRegex(text, r"1,024 .*> +[0-9a-f]+ .add \(%r..\),%e")
        self.assertRegex(text, r" 256 .* [0-9a-f]+ .paddd ")

    def test_the_check_that_is_shown_is_the_one_that_the_other_side_lacks(self):
        source = DIRECTORY / "lookup.c"
        cc = "gcc -O2 -DSTOP_AT_ZERO"
        found = explain(*QUICK, "-cc", cc, "-cc", f"{cc} -DCHECKED", source)["findings"]
        self.assertEqual(found[0]["kind"], "checks")
        self.assertIn("at >= size", source.read_text().splitlines()[found[0]["line"] - 1])

    def test_template_arguments_are_left_out_of_the_text(self):
        sides = ["-cc", "g++ -O2 -fno-inline", "-cc", "g++ -O2", DIRECTORY / "mixer.cc"]
        text = support.cperf("explain", "-brief", *QUICK, *sides).stdout
        self.assertIn("inlined in new: mixer<...>::step", text)
        self.assertNotIn("unsigned int", text)

    def test_a_hash_is_not_shown_as_what_replaces_a_division(self):
        sides = ["-cc", "gcc -O2", "-cc", "gcc -O2 -DBY=n", DIRECTORY / "hash_and_divide.c"]
        found = explain(*QUICK, *sides)["findings"][0]
        self.assertEqual(found["kind"], "division")
        self.assertRegex(found["text"], r"multiplies instead \(imul %")

    def test_the_built_in_varints_are_unrolled_and_vectorized(self):
        done = support.cperf(
            "explain", *QUICK, "-format", "json", "-bench", "Varints/samples=2000$", "-col", "/impl"
        )
        found = {one["new"]: one for one in json.loads(done.stdout)["benchmarks"]}
        unrolled = found["impl=unrolled"]
        self.assertEqual(first_finding(unrolled), "unrolled new varints_unrolled")
        self.assertIn("9 copies of its body", unrolled["findings"][0]["text"])
        if "avx2" in explain_cases.CPU_FLAGS:
            self.assertRegex(first_finding(found["impl=simd"]), "^vectorized new ")

    def test_protobuf_c_is_a_library_that_allocates(self):
        picked = ["-bench", "RemoteWrite2/samples=2000", "-skip", "///flat", "-col", "/impl"]
        findings = explain(*QUICK, *picked)["findings"]
        kinds = {one["kind"]: one for one in reversed(findings)}
        self.assertEqual(kinds["allocations"]["side"], "old")
        self.assertEqual(kinds["allocations"]["function"], "protobuf_c_message_unpack")
        self.assertEqual(kinds["library-call"]["side"], "old")
        self.assertIn("protobuf_c_message_unpack", kinds["library-call"]["text"])

    def test_the_model_runs_though_later_batches_are_shorter(self):
        benchmark = explain("-count", "2", "-benchtime", "100x", self.write("fades.c", FADING))
        self.assertGreater(benchmark["modelled_ns"], 0)

    def test_without_ptrace_the_static_code_still_tells(self):
        benchmark = explain(*QUICK, *sum_builds(), ptrace=False)
        self.assertEqual(first_finding(benchmark, True), VECTORIZED)
        self.assertEqual(benchmark["findings"][0]["evidence"], "static")
        self.assertNotIn("instructions", benchmark["findings"][0])
        self.assertIn("ptrace is denied", " ".join(benchmark["notes"]))

    def test_without_debug_information_it_works_by_symbol(self):
        benchmark = explain(*QUICK, *(support.build(SUM, cc=f"gcc -O{n}") for n in (2, 3)))
        self.assertEqual(first_finding(benchmark, True), VECTORIZED)
        self.assertNotIn("line", benchmark["findings"][0])
        self.assertIn("-g would add", " ".join(benchmark["notes"]))


class OneBuild(support.Case):
    def test_its_findings_have_a_speedup_and_no_side(self):
        benchmark = explain(*QUICK, "-cc", "gcc -O2 -DPRINTF", DIRECTORY / "format.c")
        first = benchmark["findings"][0]
        self.assertEqual((first["kind"], first["function"]), ("library-call", "put_number"))
        self.assertNotIn("side", first)
        share = first["ns"] / benchmark["units"]["ns/op"]
        self.assertAlmostEqual(1 / first["speedup"], 1 - share, delta=0.01)
        places = {place["function"]: place for place in benchmark["places"]}
        self.assertEqual(places["put_number"]["calls"], 64)

    def test_every_format_shows_it_without_sides(self):
        page = self.dir / "page.html"
        binary = sum_builds()[0]
        text = support.cperf("explain", *QUICK, "-html", page, binary).stdout
        self.assertRegex(text, r"1,024 .*> +[0-9a-f]+ .add \(%r..\),%e")
        markdown = support.cperf("explain", *QUICK, "-format", "markdown", binary).stdout
        self.assertRegex(markdown, r"\| sum +\|")
        for report in (text, markdown, page.read_text().partition("<body>")[2]):
            self.assertNotRegex(report, r"\b(old|new)\b")

    def test_what_needs_two_sides_is_refused(self):
        for flag in (["-fail-above", "ns/op=5%"], ["-save", self.dir]):
            done = support.cperf("explain", *flag, sum_builds()[0], status=2)
            self.assertIn("two sides", done.stderr)

    def test_a_benchmark_that_fails_is_named(self):
        source = self.write("fails.c", FAILING)
        done = support.cperf("explain", *QUICK, source, status=1)
        self.assertRegex(done.stdout, r"^Broken .*\n  failed: no input")


class Saved(support.Case):
    def profiles(self, flag, binaries, *more):
        """Profiles copies of the binaries, which a test may then spoil."""
        paths = []
        for name, binary in zip(("old", "new"), binaries, strict=True):
            paths.append(self.dir / f"{name} side.pb.gz")
            copy = shutil.copy(binary, self.dir / name)
            support.cperf("run", "-benchtime", "100ms", flag, paths[-1], *more, copy)
        return paths

    def test_a_difference_in_many_small_places_is_one_finding_and_unexplained(self):
        source = DIRECTORY / "spread.c"
        benchmark = explain(*count_profiles(self.dir, source, "gcc -O2", "gcc -O2 -DMORE"))
        (finding,) = benchmark["findings"]
        self.assertEqual((finding["kind"], finding["instructions"]), ("changed", 6 * 4096))
        self.assertIn("Unexplained: +24,576 instructions/op", benchmark["remainder"])

    def test_calls_that_inlining_only_moved_are_no_work_of_either_side(self):
        builds = ["gcc -O2", "gcc -O2 -fno-inline"]
        benchmark = explain(*count_profiles(self.dir, DIRECTORY / "moved_malloc.c", *builds))
        counts = benchmark["units"]["instructions/op"]
        self.assertEqual(first_finding(benchmark), "inlined old new_node")
        for finding in benchmark["findings"]:
            self.assertLess(abs(finding["instructions"]), 2 * (counts["new"] - counts["old"]))

    def test_the_places_sum_to_the_instructions_of_each_side(self):
        source = DIRECTORY / "format.c"
        benchmark = explain(*count_profiles(self.dir, source, "gcc -O2 -DPRINTF", "gcc -O2"))
        places = {place["function"]: place for place in benchmark["places"]}
        for side in ("old", "new"):
            total = sum(place[side]["instructions"] for place in places.values())
            self.assertAlmostEqual(total, benchmark["units"]["instructions/op"][side], places=4)
            self.assertEqual(places["put_number"][side]["calls"], 64)
        self.assertEqual(places["sprintf"]["old"]["calls"], 64)
        self.assertEqual(places["sprintf"]["new"], {"instructions": 0, "calls": 0, "classes": {}})

    def test_a_librarys_work_is_charged_to_the_line_that_calls_it(self):
        source = DIRECTORY / "format.c"
        benchmark = explain(*count_profiles(self.dir, source, "gcc -O2 -DPRINTF", "gcc -O2"))
        call = benchmark["library_calls"][0]
        self.assertIn("sprintf(to", source.read_text().splitlines()[call["line"] - 1])
        own = sum(
            place["old"]["instructions"]
            for place in benchmark["places"]
            if place["function"] in ("put_number", "BenchmarkCase")
        )
        total = benchmark["units"]["instructions/op"]["old"]
        self.assertAlmostEqual(call["old"]["instructions"] / (total - own), 1, delta=0.01)

    def test_two_stripped_builds_pair_their_functions(self):
        builds = [support.build(SUM, cc=f"gcc -O2 -s -DTIMES={times}") for times in (1, 2)]
        benchmark = explain(*self.profiles("-countprofile", builds))
        self.assertRegex(
            first_finding(benchmark, True), r"more-work new old\+0x\w+\|new\S+ factor=2"
        )

    def test_count_profiles_give_exact_findings(self):
        paths = self.profiles("-countprofile", sum_builds())
        benchmark = explain(*paths)
        self.assertEqual(first_finding(benchmark, True), VECTORIZED)
        self.assertEqual(benchmark["findings"][0]["evidence"], "exact")
        markdown = support.cperf("explain", "-format", "markdown", *paths).stdout
        self.assertIn("1. **vectorized in new: sum", markdown)

    def test_cpu_profiles_need_the_binaries_that_were_profiled(self):
        old, new = self.profiles("-cpuprofile", sum_builds())
        self.assertEqual(first_finding(explain(old, new), True), VECTORIZED)
        self.assertEqual(first_finding(explain(old, old)), "none")
        shutil.copy(self.dir / "old", self.dir / "new")
        self.assertIn("build id", support.cperf("explain", old, new, status=1).stderr)
        (self.dir / "new").unlink()
        self.assertIn(str(self.dir / "new"), support.cperf("explain", old, new, status=1).stderr)

    def test_a_profile_without_a_build_id_is_never_read_against_the_other_binary(self):
        program, paths = self.dir / "bench", []
        for side, binary in zip(("old", "new"), sum_builds(), strict=True):
            (self.dir / side).mkdir()
            paths.append(self.dir / side / "cpu.pb.gz")
            support.run("objcopy", "-R", ".note.gnu.build-id", binary, program)
            support.cperf("run", "-benchtime", "100ms", "-cpuprofile", paths[-1], program)
            shutil.copy(program, self.dir / side)
        self.assertEqual(first_finding(explain(*paths), True), VECTORIZED)
        (self.dir / "old/bench").unlink()
        self.assertIn("has no build id", support.cperf("explain", *paths, status=1).stderr)
        program.unlink()
        self.assertIn(str(program), support.cperf("explain", *paths, status=1).stderr)

    def test_heap_profiles_give_the_call_site(self):
        builds = [
            support.build(DIRECTORY / "growth.c", cc=f"gcc -O2 -g -DFIRST={n}") for n in (1024, 1)
        ]
        paths = self.profiles("-memprofile", builds, "-memprofilerate", "1", "-benchtime", "10x")
        benchmark = explain(*paths)
        self.assertEqual(first_finding(benchmark), "allocations new collect")
        self.assertIn("129 allocations an op", benchmark["findings"][0]["text"])

    def test_what_is_no_profile_is_refused_by_name(self):
        junk = self.write("junk.pb.gz", "BenchmarkSum 1 2 ns/op\n")
        self.assertIn("junk.pb.gz", support.cperf("explain", junk, junk, status=1).stderr)
        mixed = support.cperf("explain", junk, sum_builds()[0], status=2)
        self.assertIn("two profiles", mixed.stderr)
