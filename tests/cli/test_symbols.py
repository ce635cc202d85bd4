"""The names and lines in a profile, however the code was built, and the warnings about it."""

import re
import shutil

import sampling
import support
from sampling import stacks

LIBRARY_SOURCE = str(support.PROGRAMS / "sampled_library.c")


class Builds(sampling.Case):
    def test_inlined_frames_and_lines_are_right_for_each_compiler_and_linker(self):
        source = (support.PROGRAMS / "sampled.c").read_text().splitlines()
        for cc in [
            "gcc -O2 -gdwarf-4 -no-pie -fuse-ld=gold",
            "gcc -O2 -gdwarf-5 -gz -fuse-ld=lld",
            "clang -O2 -gdwarf-5 -no-pie -fuse-ld=lld",
            "clang -O2 -gdwarf-4 -fuse-ld=bfd",
        ]:
            with self.subTest(cc):
                profile = self.profile_until(30, "Split", binary=support.build("sampled.c", cc=cc))
                self.assertIn(("work", "three_quarters", "BenchmarkSplit"), stacks(profile, "mix"))
                places = [place for sample in profile.samples for place in sample.locations]
                inner, outer = next(place.frames for place in places if len(place.frames) == 2)
                self.assertEqual(inner.file, str(support.PROGRAMS / "sampled.c"))
                self.assertIn("x >> 29", source[inner.line - 1])
                self.assertIn("x = mix(x)", source[outer.line - 1])
                self.assertNotIn("optimization", self.done.stderr)

    def test_debug_information_is_read_or_a_warning_says_why_not(self):
        support.run("gcc", "-O2", "-gdwarf-4", "-gsplit-dwarf", "-c", f"-I{support.BUILD}/include",
                    support.PROGRAMS / "sampled.c", cwd=self.dir)  # fmt: skip
        split, packed = self.dir / "split", self.dir / "packed"
        support.run("gcc", "-o", split, self.dir / "sampled.o", support.BUILD / "lib/libcperf.a")
        support.run("objcopy", "--compress-debug-sections=zstd", support.build("sampled.c"), packed)

        def check(binary, cause):
            inlined = "mix" in self.profile_until(20, "Split", binary=binary).functions()
            self.assertNotEqual(inlined, cause in self.done.stderr, self.done.stderr)
            return inlined

        check(packed, "compressed with zstd")
        self.assertTrue(check(split, "-gsplit-dwarf"))
        support.run("dwp", "-o", f"{split}.dwp", self.dir / "sampled.dwo")
        (self.dir / "sampled.dwo").unlink()
        check(split, "its .dwp needs")
        (self.dir / "split.dwp").unlink()
        self.assertFalse(check(split, "a .dwo file is gone"))

    def test_a_plt_stub_has_a_name_and_a_caller(self):
        for linker in "bfd", "lld":
            with self.subTest(linker):
                binary = support.build("sampled.c", cc=f"gcc -O2 -g -fuse-ld={linker}")
                profile = self.profile_until(40, "Clock", binary=binary)
                self.assertEqual(sampling.share(profile, "BenchmarkClock"), 1)
                own = [place for sample in profile.samples for place in sample.locations]
                own = [place for place in own if place.mapping == profile.mappings[0]]
                self.assertTrue(all(place.frames for place in own))


class Libraries(sampling.Case):
    def files_of_hidden(self, library, **env):
        profile = self.profile_until(20, "Dlopen", env={"LIBRARY": library, **env})
        self.assertEqual(stacks(profile, "in_library"), {("BenchmarkDlopen",)})
        places = [place for sample in profile.samples for place in sample.locations]
        frames = [frame for place in places for frame in place.frames]
        return {frame.file for frame in frames if frame.function == "hidden"}

    def split(self, cc="gcc -O2 -g"):
        """A stripped library and its debug file."""
        library, debug = self.dir / "lib work.so", self.dir / "work.debug"
        support.run("objcopy", "--only-keep-debug", sampling.library(cc), debug)
        support.run("strip", "-o", library, sampling.library(cc))
        return library, debug

    def test_a_stripped_library_gives_its_exported_names_and_a_warning(self):
        library, _ = self.split()
        self.assertEqual(self.files_of_hidden(library), set())
        self.assertIn(f"{library} is stripped", self.done.stderr)

    def test_a_debug_file_is_found_by_its_link_unless_it_is_of_another_build(self):
        for cc in "gcc -O2 -g", "gcc -O2 -g -Wl,--build-id=none":
            with self.subTest(cc):
                library, debug = self.split(cc)
                support.run("objcopy", f"--add-gnu-debuglink={debug}", library)
                self.assertEqual(self.files_of_hidden(library), {LIBRARY_SOURCE})
                self.assertNotIn("stripped", self.done.stderr)
                shutil.copy(sampling.library("gcc -O0 -g"), debug)
                self.assertEqual(self.files_of_hidden(library), set())

    def test_a_debug_file_is_found_by_build_id(self):
        library, debug = self.split()
        build_id = re.search(r"Build ID: (\w+)", support.run("readelf", "-n", library).stdout)[1]
        self.write(f"root/.build-id/{build_id[:2]}/{build_id[2:]}.debug", debug.read_bytes())
        found = self.files_of_hidden(library, CPERF_DEBUG_PATH=self.dir / "root")
        self.assertEqual(found, {LIBRARY_SOURCE})

    def test_an_unoptimized_dependency_is_named(self):
        for cc in "gcc -g", "gcc -O2 -O0 -g", "clang -g", "gcc", "clang":
            with self.subTest(cc):
                library = sampling.library(cc)
                self.files_of_hidden(library)
                named = f"{LIBRARY_SOURCE} of {library}" if "-g" in cc else library
                self.assertIn(f"without optimization, in {named};", self.done.stderr)

    def test_an_optimized_dependency_with_frame_pointers_is_not_named(self):
        for cc in "gcc -Og -g", "gcc -O1", "clang -O2 -g", "clang -O1":
            with self.subTest(cc):
                self.files_of_hidden(sampling.library(f"{cc} -fno-omit-frame-pointer"))
                self.assertNotIn("optimization", self.done.stderr)
