"""A small project under git, whose commits change what one benchmark costs."""

import hashlib
import pathlib

from support import BUILD, Case, cperf, run

GIT_ENV = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": 1,
    **{f"GIT_{who}_NAME": "cperf tests" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "tests@example.invalid" for who in ("AUTHOR", "COMMITTER")},
}
BENCH = """#include <cperf.h>
extern const int steps;
unsigned long work(unsigned long x);
CPERF_BENCH(Work)
{
    CPERF_LOOP(b) { cperf_keep(work(1)); }
    cperf_metric(b, steps, "steps");
}
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""
WORK = """const int steps = %s;
unsigned long work(unsigned long x)
{
    for (int i = 0; i < steps; i++)
        x = x * x + 3;
    return x;
}
"""
MAKEFILE = f"""bench: bench.c work.o
\tgcc -O2 -g -I{BUILD}/include -o $@ $^ {BUILD}/lib/libcperf.a -pthread
work.o: work.c
\tgcc -O2 -g -c -o $@ $<
"""
MAKE = ["-build", "make bench", "./bench"]


def snapshot(folder):
    """Every file's content and time, git's included; git touches an object that it reuses."""
    return {
        path: (
            hashlib.sha256(path.read_bytes()).hexdigest(),
            "objects" in path.parts or path.stat().st_mtime_ns,
        )
        if path.is_file()
        else None
        for path in pathlib.Path(folder).rglob("*")
    }


class Repository(Case):
    """`self.repo` has one commit, tagged `first`, whose benchmark takes 100 steps."""

    def setUp(self):
        super().setUp()
        self.repo, self.temporary = self.dir / "my project", self.dir / "tmp"
        self.temporary.mkdir()
        self.write("my project/bench.c", BENCH)
        self.write("my project/Makefile", MAKEFILE)
        self.git("init", "-b", "main")
        self.commit(100)
        self.git("tag", "first")
        self.env = {
            **GIT_ENV,
            "TMPDIR": self.temporary,
            "XDG_CACHE_HOME": BUILD / "tests" / "cache",
            "MAKEFLAGS": "",
        }

    def git(self, *words, cwd=None):
        allow = ["-c", "protocol.file.allow=always"]
        return run("git", *allow, *words, cwd=cwd or self.repo, env=GIT_ENV).stdout.strip()

    def set_steps(self, steps):
        (self.repo / "work.c").write_text(WORK % steps)

    def commit(self, steps=None, subject="Change something"):
        if steps is not None:
            self.set_steps(steps)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def cperf(self, *words, cwd=None, env=None, **options):
        """Also checks that the repository is as before, and that no temporary file is left."""
        before = snapshot(self.repo)
        done = cperf(*words, cwd=cwd or self.repo, env={**self.env, **(env or {})}, **options)
        self.assertEqual(snapshot(self.repo).items() ^ before.items(), set())
        self.assertEqual(list(self.temporary.iterdir()), [])
        return done
