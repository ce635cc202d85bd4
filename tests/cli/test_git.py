"""-git: what each side is built from, and that the user's repository stays as it is."""

import json
import os
import signal
import subprocess

from repository import BENCH, MAKE, WORK, Repository, snapshot
from support import BUILD, CPERF, ROOT, build, run, wait_until

QUICK = ["-counters", "none", "-count", 2, "-benchtime", "1ms"]
SHOW = ["-cmd", "true", "-benchtime", "1x"]


class Git(Repository):
    def ab(self, *words, **options):
        return self.cperf("ab", *QUICK, *words, **options)

    def report(self, *words, **options):
        return json.loads(self.ab("-format", "json", *words, **options).stdout)

    def steps(self, *words, **options):
        unit = self.report(*words, **options)["benchmarks"][0]["units"]["steps"]
        return unit["old"], unit["new"]

    def seen_by_build(self, revisions, script, **options):
        """What the script prints in the old checkout, and in the new."""
        log = self.write("log", "")
        self.ab("-git", revisions, "-build", f"echo $({script}) >>{log}", *SHOW, **options)
        return log.read_text().splitlines()[::-1]


class Sides(Git):
    def test_a_revision_against_the_work_tree_whatever_it_has_built(self):
        self.commit(200)
        run("make", cwd=self.repo)
        self.set_steps(300)
        os.utime(self.repo / "work.c", (1, 1))
        (found,) = self.report("-git", "first", *MAKE, "-count", 4)["benchmarks"]
        self.assertEqual([found["units"]["steps"][side] for side in ("old", "new")], [100, 300])
        self.assertEqual(
            (found["old"], found["new"]),
            (f"first ({self.git('rev-parse', '--short', 'first')})", "work tree"),
        )
        self.assertEqual(found["offsets"], 4)

    def test_two_commits_and_a_merge_base(self):
        self.git("checkout", "-b", "topic")
        self.commit(200)
        self.git("checkout", "main")
        self.commit(300)
        self.set_steps(400)
        read = "grep -o '= [0-9]*00' work.c"
        self.assertEqual(self.seen_by_build("main..topic", read), ["= 300", "= 200"])
        self.assertEqual(self.seen_by_build("main...topic", read), ["= 100", "= 200"])
        self.assertEqual(self.seen_by_build("first..", read), ["= 100", "= 300"])

    def test_the_work_tree_has_every_uncommitted_change(self):
        for name in ("staged", "unstaged", "deleted", "removed"):
            (self.repo / f"{name}.txt").write_text(f"{name}\n")
        (self.repo / ".gitignore").write_text("ignored*\n")
        self.commit()
        (self.repo / "staged.txt").write_text("stashed\n")
        self.git("stash")
        for name in ("staged", "unstaged", "untracked", "ignored", "with\nnewline"):
            (self.repo / f"{name}.txt").write_text(f"{name.upper()}\n")
        (self.repo / "link.txt").symlink_to("untracked.txt")
        (self.repo / "deleted.txt").unlink()
        self.git("add", "staged.txt")
        self.git("rm", "removed.txt")
        self.assertEqual(
            self.seen_by_build("HEAD", "cat *.txt"),
            ["deleted removed staged unstaged", "UNTRACKED STAGED UNSTAGED UNTRACKED WITH NEWLINE"],
        )

    def test_a_build_can_ask_git_and_use_it(self):
        self.commit(200)
        self.git("tag", "-a", "-m", "Second", "second")
        self.set_steps(300)
        script = "git describe --tags --dirty; git commit -qam x >&2; git branch b"
        hook = {"GIT_DIR": self.repo / ".git", "GIT_INDEX_FILE": self.repo / ".git/index"}
        self.assertEqual(self.seen_by_build("first", script, env=hook), ["first", "second-dirty"])

    def test_submodules_are_at_each_sides_commit(self):
        library = self.write("library/v", "one").parent
        for words in (["init"], ["add", "."], ["commit", "-m", "One"]):
            self.git(*words, cwd=library)
        self.git("submodule", "add", "--name", "a.name", library, "lib")
        self.commit()
        (self.repo / "lib/v").write_text("two")
        self.git("commit", "-am", "Two", cwd=self.repo / "lib")
        self.commit()
        (self.repo / "lib/v").write_text("three")
        self.assertEqual(self.seen_by_build("HEAD~..HEAD", "cat lib/*"), ["one", "two"])
        self.assertEqual(self.seen_by_build("HEAD", "cat lib/*"), ["two", "three"])
        self.git("rm", "-f", "lib")
        self.assertEqual(self.seen_by_build("HEAD~", "cat lib/*"), ["one", ""])

    def test_a_file_that_a_commit_lacks_comes_from_the_work_tree(self):
        self.set_steps(200)
        folder = self.write("my project/new/today.c", BENCH).parent
        report = self.report(
            "-git", "HEAD", "-cc", "gcc -O2", "today.c", self.repo / "work.c", cwd=folder
        )
        steps = report["benchmarks"][0]["units"]["steps"]
        self.assertEqual((steps["old"], steps["new"]), (100, 200))
        self.assertRegex(report["notes"][0], "today.c is taken from the work tree")
        self.assertEqual(self.seen_by_build("HEAD", "wc -l <new/today.c"), ["9", "9"])

    def test_a_path_into_the_work_tree_leads_into_the_checkout(self):
        self.set_steps(200)
        self.assertEqual(
            self.steps("-git", "HEAD", "-build", f"make -C '{self.repo}'", self.repo / "bench"),
            (100, 200),
        )

    def test_each_side_loads_its_own_build_of_a_library(self):
        self.set_steps(200)
        script = "cc -shared -fPIC -o libwork.so work.c && cc -O2 -o bench bench.c -L. -lwork"
        script += f" -I{BUILD}/include {BUILD}/lib/libcperf.a -pthread"
        run("sh", "-c", script, cwd=self.repo)
        words = ["-git", "HEAD", "-build", script, "./bench"]
        self.assertEqual(self.steps(*words, env={"LD_LIBRARY_PATH": self.repo}), (100, 200))

    def test_a_linked_work_tree_and_a_shallow_clone(self):
        self.commit(200)
        self.commit(300)
        self.git("clone", "--depth", 2, f"file://{self.repo}", self.dir / "shallow")
        self.git("worktree", "add", self.dir / "linked")
        for name in ("shallow", "linked"):
            seen = self.seen_by_build(
                "HEAD~", "grep -o '= [0-9]00' work.c; git log -1 --format=%s", cwd=self.dir / name
            )
            self.assertEqual(seen, ["= 200 Change something", "= 300 Change something"])
        done = self.ab("-git", "HEAD~2", *MAKE, cwd=self.dir / "shallow", status=1)
        self.assertRegex(done.stderr, "shallow.*git fetch --unshallow.*fetch-depth: 0")

    def test_explain_names_the_line(self):
        (self.repo / "work.c").write_text((WORK % 100).replace("x * x + 3", "x * x % (x | 5) + 3"))
        done = self.cperf("explain", *QUICK, "-format", "json", "-git", "HEAD", *MAKE)
        finding = json.loads(done.stdout)["benchmarks"][0]["findings"][0]
        self.assertEqual(
            (finding["side"], finding["function"], finding["file"]), ("new", "work", "work.c")
        )


class Command(Git):
    """The committed tool prints `old`. The work tree's, which the user has built, prints `new`."""

    def setUp(self):
        super().setUp()
        self.log = self.dir / "log"
        self.write("my project/.gitignore", "tool\n")
        self.write("my project/tool.sh", f'#!/bin/sh\necho old $(cat "$@") >>{self.log}\n')
        self.commit()
        self.write("my project/tool.sh", f'#!/bin/sh\necho new $(cat "$@") >>{self.log}\n')
        run("install", "tool.sh", "tool", cwd=self.repo)

    def printed(self, *words, build="install tool.sh tool", **options):
        self.log.write_text("")
        done = self.ab("-git", "HEAD", "-build", build, "-benchtime", "1x", *words, **options)
        self.assertNotIn("tool is taken", done.stderr)
        return sorted(set(self.log.read_text().splitlines()))

    def test_each_side_runs_its_own_build_however_that_is_named(self):
        (self.dir / "link").symlink_to(self.repo / "tool")
        (self.dir / "project").symlink_to(self.repo)
        on_path = {"PATH": f"{self.repo}:{os.environ['PATH']}"}
        for command, env in [
            ('"$PWD"/tool', {"PWD": self.repo}),
            ("~/'my project'/tool", {"HOME": self.dir}),
            ("""sh -c '"$HOME/my project/tool"'""", {"HOME": self.dir}),
            ("tool", on_path),
            ("sh -c tool", on_path),
            (self.dir / "link", {}),
            (f"env {self.dir}/project/tool", {}),
        ]:
            self.assertEqual(self.printed("-cmd", command, env=env), ["new", "old"], command)

    def test_a_target_that_the_user_has_built_is_made_again(self):
        self.write("my project/tool.mk", "tool: tool.sh\n\tinstall tool.sh tool\n")
        os.utime(self.repo / "tool", (2**32, 2**32))
        self.assertEqual(
            self.printed("-cmd", "./tool", build="make -f tool.mk tool"), ["new", "old"]
        )

    def test_a_program_that_only_the_work_tree_has_gets_a_warning(self):
        run("install", "/bin/true", self.repo / "mine")
        on_path = {"PATH": f"{self.repo}:{os.environ['PATH']}"}
        done = self.ab("-git", "HEAD", "-cmd", "mine", "-benchtime", "1x", env=on_path)
        self.assertRegex(done.stderr, r"HEAD .* runs the work tree's own .*/my project/mine")

    def test_a_build_beside_the_checkout_is_used_and_one_elsewhere_refused(self):
        run("install", "tool.sh", "../tool", cwd=self.repo)
        seen = self.printed("-cmd", "../tool", build="install tool.sh ../tool")
        self.assertEqual(seen, ["new", "old"])
        shared = self.dir / "shared"
        for words in (["-cmd", shared], ["-cmd", f"env {shared}"], [shared]):
            done = self.ab("-git", "HEAD", "-build", f"install tool.sh {shared}", *words, status=1)
            self.assertIn("both sides would run the same program", done.stderr)

    def test_both_sides_get_input_that_the_commit_lacks(self):
        for name in ("outside", "my project/a b.txt", "my project/data/deep/file"):
            self.write(name, "input")
        for words in (
            ["./tool ../outside"],
            ["./tool *.txt"],
            ["./tool {file}", "-param", "file=a b.txt,../outside"],
            ["sh -c './tool $(find data -type f)'"],
            ["./tool", "-stdin", "made", "-prepare", "echo input >made"],
            ["./tool", "-stdin", "a b.txt", "-prepare", "true"],
        ):
            self.assertEqual(self.printed("-cmd", *words), ["new input", "old input"], words)

    def test_a_program_that_the_build_links_runs_at_four_offsets(self):
        body = f'fprintf(fopen("{self.log}", "a"), "%lu\\n", (long)main % 64ul);'
        self.write("my project/where.c", f"#include <stdio.h>\nint main() {{ {body} }}")
        seen = self.printed("-cmd", "./where", "-count", 4, build="gcc -O2 -o where where.c")
        self.assertEqual(seen, ["0", "16", "32", "48"])

    def test_every_run_has_what_the_build_appended_to_the_program(self):
        body = 'FILE *f = fopen("/proc/self/exe", "r"); fseek(f, -1, SEEK_END);'
        body += f'fprintf(fopen("{self.log}", "a"), "%d\\n", fgetc(f));'
        self.write("my project/last.c", f"#include <stdio.h>\nint main() {{ {body} }}")
        script = "gcc -o last last.c && printf A >>last"
        self.assertEqual(self.printed("-cmd", "./last", "-count", 4, build=script), ["65"])

    def test_a_program_behind_a_link_finds_the_library_beside_it(self):
        self.write("my project/uses.c", "long work(long); int main() { return !work(0); }")
        script = "mkdir out && gcc -shared -fPIC -o out/libwork.so work.c && ln -s out/uses uses"
        script += " && gcc -o out/uses uses.c -Lout -lwork '-Wl,-rpath,$ORIGIN'"
        words = ["-build", script, "-cmd", "./uses", "-count", 4, "-benchtime", "1x"]
        self.assertEqual(self.report("-git", "HEAD", *words)["benchmarks"][0]["pairs"], 4)


class Mishaps(Git):
    def test_a_compilers_warnings_are_shown_only_on_request(self):
        self.commit("100;\n#warning mind_this\nint other")
        words = ["-git", "HEAD", "bench.c", "work.c"]
        self.assertNotIn("mind_this", self.ab(*words).stderr)
        self.assertIn("mind_this", self.ab("-v", *words).stderr)

    def test_folders_that_a_build_protects_are_removed_too(self):
        words = ["-git", "HEAD", "-build", "mkdir -p a/b; chmod -R a-w a", *SHOW]
        as_user = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
        run(*as_user, CPERF, "ab", *QUICK, *words, cwd=self.repo, env=self.env)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_failed_build_shows_its_output(self):
        self.commit("no_such_name")
        self.set_steps(100)
        for how in (MAKE, ["bench.c", "work.c"]):
            done = self.ab("-git", "HEAD", *how, status=1)
            self.assertRegex(done.stderr, r"(?s)no_such_name.*cannot build HEAD \(")

    def test_messages_name_the_cause(self):
        self.git("update-ref", "refs/remotes/origin/base", "HEAD")
        for words, status, cause in [
            (["-git", "v9", *MAKE], 1, "unknown revision v9.*git fetch"),
            (["-git", "base", *MAKE], 1, "did you mean origin/base"),
            (["-git", "--all", *MAKE], 1, "unknown revision --all"),
            (["-git", "HEAD:work.c", *MAKE], 1, "unknown revision"),
            (["-git", "HEAD", "-build", "true", "./bench"], 1, "did not make ./bench"),
            (["-git", "HEAD", "-build", "true", "-cmd", "./bench"], 1, "did not make ./bench"),
            (["-git", "HEAD", "-cmd", "./bench"], 1, "needs -build"),
            (["-git", "HEAD", "-git", "first", *MAKE], 2, "-git: it was given already"),
            (["-git", "HEAD", "-build", "true", *MAKE], 2, "-build: it was given already"),
            (["-git", "HEAD", "./bench"], 2, "needs -build"),
            (["-git", "", *MAKE], 2, "-git is empty"),
            (["-git", "HEAD", *MAKE, "other"], 2, "name one binary"),
            (["-build", "make", "a", "b"], 2, "-build is for -git"),
        ]:
            self.assertRegex(self.ab(*words, status=status).stderr, cause)
        outside = {"GIT_CEILING_DIRECTORIES": self.dir}
        done = self.ab("-git", "HEAD", *MAKE, cwd=self.temporary, env=outside, status=1)
        self.assertIn("must be run in a repository", done.stderr)

    def test_a_signal_leaves_nothing_behind(self):
        self.commit(200)
        before, started = snapshot(self.repo), self.dir / "started"
        env = {**os.environ, **{key: str(value) for key, value in self.env.items()}}
        for command, number in (
            ("ab", signal.SIGKILL),
            ("ab", signal.SIGINT),
            ("bisect", signal.SIGTERM),
        ):
            words = [CPERF, command, "-git", "first", "-build", f"touch {started}; sleep 99", "b"]
            with subprocess.Popen(
                words, cwd=self.repo, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as process:
                self.assertTrue(wait_until(started.exists))
                process.send_signal(number)
                self.assertEqual(process.wait(), -number)
            started.unlink()
            self.assertTrue(wait_until(lambda: not list(self.temporary.iterdir())))
            self.assertEqual(snapshot(self.repo), before)


class Completion(Repository):
    def test_revisions_are_offered_for_both_ends(self):
        script = """source "$0"; COMP_WORDS=(cperf bisect -git "$2"); COMP_CWORD=3
            _cperf "$1" "$2" -git; echo "${COMPREPLY[*]}" """
        for typed, offered in (("", "main first\n"), ("first..m", "first..main\n")):
            words = [script, ROOT / "packaging" / "completion.bash", CPERF, typed]
            self.assertEqual(run("bash", "-c", *words, cwd=self.repo).stdout, offered)


class CommitLine(Repository):
    def test_run_names_the_commit_inside_a_repository(self):
        words = [
            "run",
            "-counters",
            "none",
            "-benchtime",
            "1x",
            "-bench",
            "Chain",
            build("sides.c"),
        ]
        head = self.git("rev-parse", "HEAD")
        self.assertIn(f"\n# commit: {head}\n", self.cperf(*words).stdout)
        self.set_steps(200)
        self.assertIn(f"\n# commit: {head}-dirty\n", self.cperf(*words).stdout)
        for options in (
            {"env": {"PATH": "/nowhere"}},
            {"cwd": self.temporary, "env": {"GIT_CEILING_DIRECTORIES": self.dir}},
        ):
            done = self.cperf(*words, **options)
            self.assertNotIn("commit", done.stdout)
            self.assertNotIn("git", done.stderr)
