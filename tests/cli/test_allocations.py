"""B/op and allocs/op."""

from support import PROGRAMS, Case, build, cperf, results, run

QUICK = ["-counters", "none", "-cpu", "1", "-benchtime", "100x"]
C_TOTALS = {
    "Nothing": (0, 0),
    "Three": (300, 3),
    "EverySecond": (5, 0.5),
    "Forms": (255, 8),
    "Large": (4 << 20, 2),
    "Paused": (8, 1),
}


def totals(done):
    return {
        line.name.removeprefix("Benchmark"): (line.values["B/op"], line.values["allocs/op"])
        for line in results(done.stdout)
    }


def library(name):
    return run("gcc", f"-print-file-name={name}").stdout.strip()


class Allocations(Case):
    def check_c(self, *operands, allocator, **options):
        done = cperf("run", *QUICK, "-skip", "ShortThreads", *operands, **options)
        self.assertEqual(totals(done), C_TOTALS)
        self.assertRegex(done.stdout, f"# allocator: .*{allocator}")

    def check_new(self, *operands, **options):
        done = cperf("run", *QUICK, *operands, **options)
        self.assertEqual(totals(done)["New"], (614, 6))
        self.assertEqual(results(done.stdout)[1].values["caught"], 100)
        self.assertLess(totals(done)["TooMuch"][0], 1000)  # the exception is allocated

    def test_every_form_is_counted_under_each_compiler_and_linker(self):
        for cc in ("gcc -O2 -g", "clang -O2 -fuse-ld=lld", "gcc -O2 -no-pie -fuse-ld=gold"):
            self.check_c(build("allocate.c", cc=cc), allocator="libc.so")

    def test_one_iteration_of_nothing_is_exactly_nothing(self):
        done = cperf(
            "run", *QUICK, "-benchtime", "1x", "-bench", "Nothing|Three", build("allocate.c")
        )
        self.assertEqual(totals(done), {"Nothing": (0, 0), "Three": (300, 3)})

    def test_all_threads_count_and_each_pauses_alone(self):
        done = cperf(
            "run",
            *QUICK,
            "-cpu",
            300,
            "-benchtime",
            "600x",
            "-bench",
            "Paused",
            build("allocate.c"),
        )
        self.assertEqual(totals(done), {"Paused-300": (8, 1)})

    def test_threads_that_have_ended_count(self):
        done = cperf("run", *QUICK, "-bench", "ShortThreads", build("allocate.c"))
        self.assertBetween(totals(done)["ShortThreads"][0], 1000000, 1001000)

    def test_new_is_counted_once_and_still_throws(self):
        self.check_new(build("allocate_new.cc", cc="g++ -O2"))

    def test_a_static_cplusplus_library_still_throws(self):
        self.check_new(build("allocate_new.cc", cc="g++ -O2 -static-libstdc++"))

    def test_jemalloc_does_the_work_whether_linked_or_preloaded(self):
        preload = {"LD_PRELOAD": library("libjemalloc.so")}
        script = f"#!/bin/sh\nLD_PRELOAD={preload['LD_PRELOAD']} exec {build('allocate.c')}\n"
        wrapper = self.write("preloaded", script)
        wrapper.chmod(0o755)
        self.check_c(wrapper, allocator="jemalloc")
        self.check_c(PROGRAMS / "allocate.c", "--", "-ljemalloc", allocator="jemalloc")
        self.check_new(PROGRAMS / "allocate_new.cc", "--", "-ljemalloc")

    def test_where_the_hooks_are_bypassed_the_units_are_left_out(self):
        for cc, link in [
            ("gcc -O2 -fsanitize=address", []),
            ("clang -O2 -fsanitize=address", []),
            ("gcc -O2 -static", []),
            ("gcc -O2", [library("libjemalloc_pic.a"), "-lm"]),
        ]:
            with self.subTest(cc):
                binary = build("allocate.c", cc=cc, link=link)
                done = cperf("run", *QUICK, "-skip", "Large", binary)
                self.assertEqual(
                    [list(line.values) for line in results(done.stdout)], [["ns/op"]] * 6
                )
                self.assertIn("B/op and allocs/op are left out", done.stderr)
                self.assertEqual("sanitizer (AddressSanitizer)" in done.stderr, "address" in cc)

    def test_an_allocation_that_fails_is_not_counted(self):
        done = cperf("run", *QUICK, build("allocate_edges.c"))
        self.assertEqual(totals(done), {"Failing": (0, 0), "Sized": (152, 2)})

    def test_a_sized_free_reaches_the_allocator_and_ends_its_block(self):
        sized = build("sized_allocator.c", cc="gcc -O2 -shared -fPIC", harness=False)
        for link in ([], ["-Wl,--no-as-needed", sized]):
            binary = build("allocate_edges.c", link=link)
            done = cperf("run", *QUICK, "-memstats", "-bench", "Sized", binary)
            self.assertEqual(results(done.stdout)[0].values["leaked-B/op"], 0)
        self.assertIn("free_sized 24\nfree_aligned_sized 64 128\n", done.stderr)


class OwnOperatorNew(Case):
    FORMS = "Plain Nothrow Array ArrayNothrow".split()
    FORMS += "Aligned AlignedNothrow AlignedArray AlignedArrayNothrow".split()

    def check(self, flags, sizes):
        binary = build("own_new.cc", cc=f"g++ -std=c++17 -O2 {flags}")
        done = cperf("run", *QUICK, "-memstats", binary)
        found = totals(done)
        self.assertLess(found.pop("TooMuch")[0], 1000)  # the exception is allocated
        self.assertEqual(found, {n: (size, 1) for n, size in zip(self.FORMS, sizes, strict=True)})
        self.assertEqual([line.values["leaked-B/op"] for line in results(done.stdout)], [0] * 9)

    def test_every_form_that_is_built_on_it_counts_as_it_does(self):
        for flags in ("", "-static-libstdc++"):
            self.check(flags, [24] * 4 + [128] * 4)

    def test_a_form_that_is_not_built_on_it_counts_what_was_asked(self):
        self.check("-DARRAYS_ONLY", [8, 8, 24, 24, 64, 64, 128, 128])

    def test_any_form_with_a_pool_of_its_own_leaves_the_units_out(self):
        binary = build("own_new.cc", cc="g++ -std=c++17 -O2 -DPOOL")
        done = cperf("run", *QUICK, "-bench", "Aligned$", binary)
        self.assertEqual(list(results(done.stdout)[0].values), ["ns/op"])
        self.assertIn("B/op and allocs/op are left out", done.stderr)
