"""Which programs cperf takes, and that a run measures one build of each."""

import shutil

from support import BUILD, PROGRAMS, Case, build, cperf, results, run

FEW = ["-count", 4, "-benchtime", "10x"]


class Folder(Case):
    def script(self, name, text):
        self.write(name, f"#!/bin/sh\n{text}\n").chmod(0o755)
        return f"./{name}"

    def compile(self, name, text, *flags):
        run("gcc", "-O2", self.write(f"{name}.c", text), "-o", name, *flags, cwd=self.dir)
        return f"./{name}"


class OneBuild(Folder):
    def setUp(self):
        super().setUp()
        for name, cc in [("one", "gcc -O2"), ("two", "gcc -O1")]:
            shutil.copy(build("replaced.c", cc=cc), self.dir / name)
        for number in (1, 2):
            self.compile(f"lib{number}.so", f"int version = {number}; void f(){{}}", "-shared")

    def attempt(self, change, *words, status=1, **env):
        fresh = "rm -rf first second; cp one cur; cp lib1.so lib.so; ln -sf one link"
        run("sh", "-c", f"{fresh}; ln -sf lib1.so link.so", cwd=self.dir)
        done = cperf(*words, cwd=self.dir, env={"CHANGE": change, **env}, status=status)
        return done.stdout + done.stderr

    def test_a_replaced_binary_is_named(self):
        for words in (["run"], ["ab", "./one"], ["explain", "./one"]):
            text = self.attempt("cp two new; mv new cur", *words, *FEW, "./cur")
            self.assertIn("/cur changed during the run", text)
            self.assertLessEqual(len(results(text)), 1)

    def test_a_retargeted_link_is_named_even_behind_a_wrapper(self):
        for program in (
            "./link",
            self.script("a", "exec ./link"),
            self.script("b", "./link; true"),
        ):
            self.assertIn("/link changed", self.attempt("ln -sf two link", "run", *FEW, program))

    def test_a_changed_library_is_named(self):
        for variable, name, change in [
            ("LD_PRELOAD", "lib.so", "LD_PRELOAD= cp lib2.so lib.so"),
            ("LD_PRELOAD", "link.so", "ln -sf lib2.so link.so"),
            ("PLUGIN", "lib.so", "cp lib2.so new; mv new lib.so"),
        ]:
            flags = [*FEW, "-new-env", f"{variable}={self.dir / name}"]
            self.assertIn(f"/{name} changed", self.attempt(change, "ab", *flags, "./one"))

    def test_a_commands_program_or_script_is_named(self):
        single = "-single Work -benchtime 1x"
        for name, command in [
            ("cur", ["./cur", *single.split()]),
            ("cur", ["nice", "-n", "1", "./cur", *single.split()]),
            ("cur", ["sh", "-c", f"./cur {single} > out"]),
            ("cur", ["sh", "-c", f"true && echo | A=1 ./cur {single}"]),
            ("script", ["./script"]),
            ("script", ["sh", "-e", "script"]),
        ]:
            self.script("script", f"exec ./one {single}")
            words = ["exec", "-counters", "none", "-count", 3, *command]
            text = self.attempt(f"cp two new; mv new {name}", *words)
            self.assertIn(f"{name} changed", text)
            self.assertEqual(len([line for line in results(text) if "Exec" in line.name]), 1)

    def test_the_same_bytes_are_no_change(self):
        for change in ("touch cur", "cp one new; mv new cur"):
            text = self.attempt(change, "run", *FEW, "./cur", status=0)
            self.assertEqual(len(results(text)), 4)

    def test_a_command_may_write_the_program_that_it_names(self):
        for command in (["cp", "two", "cur"], ["sh", "-c", "cp /bin/true cur && ./cur"]):
            words = ["exec", "-counters", "none", "-count", 2, *command]
            self.assertEqual(len(results(self.attempt("", *words, status=0))), 2)


class Harness(Folder):
    def other(self, mark):
        work = f'fopen("ran", "w"); puts("{mark}"); sleep(100);'
        return self.compile(
            "other", f"#include <stdio.h>\n#include <unistd.h>\nint main() {{ {work} }}"
        )

    def test_another_program_is_refused_without_being_started(self):
        for mark, advice in [
            ("", "cperf exec -- ./other"),
            ("--benchmark_filter", "cperf convert gbench"),
            ("--benchmark_filter", "pkg-config cperf-gbench"),
            ("CRITERION_HOME", "cperf convert criterion"),
        ]:
            other = self.other(mark)
            for words in (["run"], ["ab", other], ["explain", other]):
                self.assertIn(advice, cperf(*words, other, status=1, cwd=self.dir).stderr)
            self.assertFalse((self.dir / "ran").exists())

    def test_another_harness_behind_a_wrapper_is_stopped(self):
        wrapper = self.script("wrapper", self.other("--benchmark_filter"))
        done = cperf("run", wrapper, status=1, cwd=self.dir, timeout=90)
        self.assertIn("other is a Google Benchmark program", done.stderr)

    def test_every_way_to_have_the_harness_works(self):
        plain = build("sum.c")
        sources = [PROGRAMS / "sum.c", f"-I{BUILD}/include", BUILD / "lib" / "libcperf.a"]
        self.compile("libsum.so", "", "-shared", "-fPIC", "-Dmain=enter", *sources)
        host = "int enter(int, char **); int main(int c, char **v) { return enter(c, v); }"
        for program in [
            build("sum.c", cc="gcc -O2 -s -flto -ffunction-sections -Wl,--gc-sections"),
            build("sum.c", cc="gcc -O2 -static -s"),
            self.script("wrapper", f'sleep 0.2; exec {plain} "$@"'),
            self.compile("host", host, "-L.", "-lsum", "-Wl,-rpath,$ORIGIN"),
            self.compile(
                "starter",
                f'#include <unistd.h>\nint main(int c, char **v) {{ execv("{plain}", v); }}',
            ),
        ]:
            self.assertTrue(results(cperf("run", "-benchtime=1x", program, cwd=self.dir).stdout))
