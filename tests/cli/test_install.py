"""`make install` and `make uninstall`, the man pages and bash completion."""

import os
import re
import shlex

import manual
from support import BUILD, CPERF, PROGRAMS, ROOT, Case, cperf, results, run


def make(*words, **env):
    """Runs make on what is built already."""
    build = os.path.relpath(BUILD, ROOT)
    run("make", "-C", ROOT, "-o", "all", f"BUILD={build}", *words, env={"MAKEFLAGS": "", **env})


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


class Install(Case):
    def test_the_installed_tree_works_after_a_move(self):
        make("install", f"DESTDIR={self.dir}/a stage", "PREFIX=/opt/it's here")
        prefix = (self.dir / "a stage/opt/it's here").rename(self.dir / "moved away")
        installed = prefix / "bin" / "cperf"
        self.assertEqual(files_under(prefix / "bin"), {"cperf"})
        self.assertEqual(files_under(prefix / "libexec"), files_under(BUILD / "libexec"))

        quick = ["-benchtime", "10x", "-counters", "instructions", "-counter-source", "model"]
        done = run(installed, "-bench", "Varints/samples=2000$//loop", *quick)
        self.assertGreater(results(done.stdout)[0].values["instructions/op"], 2000)
        done = run(installed, "run", "-v", "-benchtime", "1x", PROGRAMS / "sum.c")
        self.assertIn(f"{prefix}/lib/libcperf.a", done.stderr)

        env = {"PKG_CONFIG_PATH": prefix / "lib" / "pkgconfig", "CPERF": installed}
        flags = shlex.split(run("pkg-config", "--cflags", "--libs", "cperf", env=env).stdout)
        run("gcc", "-O2", PROGRAMS / "sum.c", *flags, "-o", self.dir / "sum")
        self.assertTrue(results(run(self.dir / "sum", "-benchtime", "1x", env=env).stdout))

    def test_all_is_readable_whatever_the_umask(self):
        self.addCleanup(os.umask, os.umask(0o077))
        make("install", f"PREFIX={self.dir}/new")
        modes = {path.stat().st_mode & 0o777 for path in self.dir.rglob("*")}
        self.assertEqual(modes, {0o644, 0o755})

    def test_uninstall_removes_our_files_and_no_others(self):
        others = {"my home/bin/other", "my home/libexec/other", "my home/share/man/man1/other.1"}
        for name in others:
            self.write(name, "")
        make("install", "PREFIX=~", HOME=self.dir / "my home")
        self.assertIn("my home/share/man/man3/cperf.3", files_under(self.dir))
        make("uninstall", "PREFIX=~", HOME=self.dir / "my home")
        self.assertEqual(files_under(self.dir), others)


def man_page(section):
    roff = (BUILD / "share" / "man" / f"man{section}" / f"cperf.{section}").read_text()
    return re.sub(r"\\f.|\\[&%]", "", roff).replace("\\-", "-").replace("\\(aq", "'")


class ManPages(Case):
    def test_each_command_has_its_flags_and_examples(self):
        sections = dict(re.findall(r"\.SS cperf (\w+)\n(.*?)(?=\n\.S[SH])", man_page(1), re.DOTALL))
        self.assertEqual(list(sections), manual.commands())
        for command, text in sections.items():
            named = re.findall(r"^\.TP\n(\S+)", text, re.MULTILINE)
            named += re.findall(r" (-[\w-]+)", " ".join(re.findall(r"As for .*", text)))
            self.assertCountEqual([*named, "-help", "-version"], list(manual.flags(command)))
            for line in manual.help_part(command, "Example"):
                self.assertIn(line, text)

    def test_the_library_page_declares_and_describes_every_public_name(self):
        header = (BUILD / "include" / "cperf.h").read_text()
        names = set(re.findall(r"\b(?:cperf|CPERF)_\w*[^\W_](?=\()", header))
        _, synopsis, description, _ = re.split("SYNOPSIS|DESCRIPTION|NOTES", man_page(3))
        for part in synopsis, description:
            self.assertEqual(set(re.findall(r"(?:cperf|CPERF)_\w+", part)) - {"cperf_bench"}, names)

    def test_the_library_page_has_an_example_that_runs(self):
        source = self.write("fill.c", re.search(r"\.EX\n(.*)\.EE", man_page(3), re.DOTALL)[1])
        self.assertTrue(results(cperf("run", "-benchtime", "1x", source).stdout))


def completions(line):
    """What bash offers at the end of `cperf LINE`."""
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _cperf "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    source = ROOT / "packaging" / "completion.bash"
    return run("bash", "-c", script, source, CPERF, *line.split(" ")).stdout.split()


class Completion(Case):
    def test_every_command_and_flag_is_offered(self):
        self.assertEqual(completions(""), manual.commands())
        self.assertEqual(completions("-"), list(manual.flags("run")))
        for command in manual.commands():
            self.assertEqual(completions(f"{command} -"), list(manual.flags(command)))

    def test_every_set_of_events_is_offered(self):
        self.assertLessEqual(
            {"default", "cache", "branch", "topdown", "none"}, set(completions("ab -counters "))
        )

    def test_values_are_offered_and_the_rest_is_left_to_bash(self):
        for line, offered in {
            "ab --prec": ["--precision"],
            "help do": ["doctor"],
            "convert ": ["criterion", "libtest", "gbench", "hyperfine"],
            "compare -format ": ["text", "csv", "json", "markdown"],
            "ab -format = j": ["json"],
            "run -counter-source m": ["model"],
            "-counters cycles,page-f": ["cycles,page-faults"],
            "run -shuffle ": ["off", "on"],
            "run -v -fail": ["-failfast"],
            "run -cpuprofile ": [],
            "exec -- ls -": [],
        }.items():
            with self.subTest(line):
                self.assertEqual(completions(line), offered)
