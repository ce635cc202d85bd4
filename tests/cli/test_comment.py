"""The comment on a pull request, and the jobs that post it."""

import re
import shlex
import textwrap

from repository import BENCH, Repository
from support import BUILD, ROOT, Case, cperf, run

GITHUB_LIMIT = 65536


def timed(name, ns, count=6):
    return "".join(f"Benchmark{name} 1 {ns * (1 + i / 1000)} ns/op\n" for i in range(count))


class Comment(Case):
    def split(self, comment):
        """What is shown at once, and what is folded away."""
        self.assertLess(len(comment.encode()), GITHUB_LIMIT)
        self.assertEqual(comment.count("<details>"), comment.count("\n</details>\n"))
        folds = re.findall(r"(?s)<details>.*?</details>", comment)
        return re.sub(r"(?s)<details>.*?</details>", "", comment), "".join(folds)


class Files(Comment):
    def compare(self, old, new, *words, **options):
        self.write("base.txt", old)
        self.write("patch.txt", new)
        words = ["-format", "markdown", *words, "base.txt", "patch.txt"]
        return cperf("compare", *words, cwd=self.dir, **options).stdout

    def test_it_leads_with_the_verdict_and_the_worst(self):
        new = {"Gain": 50, "Same": 100, "Small": 101.5, "Bad": 150, "Worst": 300}
        comment = self.compare(
            "".join(timed(name, 100) for name in new),
            "".join(timed(name, ns) for name, ns in new.items()),
            "-fail-above",
            "ns/op=2%",
            status=3,
        )
        shown, folded = self.split(comment)
        self.assertRegex(
            shown, r"^\*\*Gate failed\*\*.*\n- Worst.*\n- Bad.*\n\n\*\*3 worse, 1 better\*\* of 5"
        )
        rows = re.findall(r"^\| (\w+) \| sec/op .*\| (.*) \|$", shown, re.MULTILINE)
        failing = "worse (fails the gate)"
        self.assertEqual(
            rows, [("Worst", failing), ("Bad", failing), ("Small", "worse"), ("Gain", "better")]
        )
        self.assertNotIn("Same", shown)
        self.assertIn("| Same |", folded)
        self.assertEqual((comment.count("base.txt"), comment.count("patch.txt")), (1, 1))

    def test_too_few_samples_are_not_called_unchanged(self):
        shown, _ = self.split(self.compare(timed("A", 100, 1), timed("A", 200, 1)))
        self.assertRegex(shown, r"(?s)^\*\*1 undecided\*\*.*need &gt;= 4 samples")

    def test_any_suite_fits_and_keeps_its_worst_change(self):
        for count, name in ((5000, "N"), (300, "Long" + "@<é" * 3000), (3, "X" * 200000)):
            with self.subTest(count=count):
                old = "".join(
                    timed(f"{name}{i}", 100) + timed(f"Gone{name}{i}", 1) for i in range(count)
                )
                new = "".join(timed(f"{name}{i}", 110 + i) for i in range(count))
                shown, _ = self.split(self.compare(old, new, "-fail-above", "ns/op=1%", status=3))
                self.assertRegex(shown, rf"^\*\*Gate failed\*\*.*\n- .*\D{count - 1}: sec/op went")
                self.assertRegex(shown, rf"\|:--.*\n\| .*\D{count - 1} \| sec/op")
                self.assertIn(f"**{count} worse, {count} not compared**", shown)
                self.assertEqual("lines of changes left out" in shown, count > 3)

    def test_what_is_left_out_is_counted(self):
        sides = ["".join(timed(f"N{i}", ns) for i in range(3000)) for ns in (100, 200)]
        shown, _ = self.split(self.compare(*sides))
        left_out = int(re.search(r"(\d+) more lines of changes", shown)[1])
        self.assertEqual(shown.count("| worse |") + left_out, 3000)


class Pairs(Comment):
    def test_changes_come_first_and_failures_do_not_crowd_them_out(self):
        self.write(
            "cost",
            "#!/bin/sh\ncase $1$2 in\nnew1) n=20;; new2) n=60;; *[a-z][123]) n=1;;\n"
            "*) seq 1000 >&2; exit 1;; esac\nexec head -c ${n}M /dev/zero\n",
        ).chmod(0o755)
        values = ",".join(map(str, range(1, 120)))
        words = ["-cmd", "./cost old {n}", "-cmd", "./cost new {n}", "-param", f"n={values}"]
        words += ["-counters", "none", "-count", 32, "-benchtime", "1x", "-format", "markdown"]
        comment = cperf("ab", *words, cwd=self.dir, status=1).stdout
        shown, folded = self.split(comment)
        self.assertRegex(shown, r"^\*\*116 failed, [23] worse")
        self.assertEqual(re.findall(r"\| Exec/cost/n=(\d+) \| sec/op", shown)[:2], ["2", "1"])
        self.assertIn("more lines of benchmarks that were not compared left out", shown)
        self.assertEqual(comment.count("./cost old"), 1)
        self.assertIn("major-faults/op", folded)


def scripts(example):
    """The literal blocks of a YAML file."""
    text = (ROOT / "docs" / "examples" / example).read_text()
    blocks = re.findall(r"^( *)(?:run:|-) \|\n((?:\1 .*\n)+)", text, re.MULTILINE)
    return [textwrap.dedent(body) for _, body in blocks]


class Jobs(Repository):
    """A pull request that adds an allocation. `gh` and `curl` only write down their arguments."""

    def run_job(self, example, **variables):
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        allocating = BENCH.replace(
            "cperf_keep(work(1));", "void *p = malloc(8); cperf_keep(p); free(p);"
        )
        (self.repo / "bench.c").write_text("#include <stdlib.h>\n" + allocating)
        self.commit()
        calls = self.dir / "calls"
        for tool in ("gh", "curl"):
            self.write(
                f"bin/{tool}", f'#!/bin/sh\necho "$*" >>{calls}\ntest "$4" != --edit-last\n'
            ).chmod(0o755)
        shortened = (
            f'#!/bin/sh\nexec {shlex.quote(str(BUILD))}/bin/cperf "$@" -count 4 -benchtime 1ms\n'
        )
        self.write("bin/cperf", shortened).chmod(0o755)
        env = {**self.env, **variables, "PATH": f"{self.dir / 'bin'}:/usr/bin:/bin"}
        compare, post = scripts(example)
        run("bash", "-e", "-c", compare, cwd=self.repo, env=env, status=3)
        run("bash", "-e", "-c", post, cwd=self.repo, env=env)
        comment = (self.repo / "comment.md").read_text()
        self.assertRegex(
            comment, r"(?s)^\*\*Gate failed\*\*.*Work: allocs/op went from 0.000 to 1.000"
        )
        return comment, calls.read_text().splitlines()

    def test_github_actions(self):
        summary = self.dir / "summary"
        comment, calls = self.run_job(
            "github-actions.yml", GITHUB_BASE_REF="main", GITHUB_STEP_SUMMARY=summary, NUMBER=7
        )
        self.assertEqual(summary.read_text(), comment)
        self.assertEqual(calls[-1], "pr comment 7 --body-file comment.md")

    def test_gitlab(self):
        _, (call,) = self.run_job(
            "gitlab-ci.yml",
            CI_MERGE_REQUEST_DIFF_BASE_SHA=self.git("rev-parse", "HEAD"),
            COMMENT_TOKEN="t",
            CI_API_V4_URL="API",
            CI_MERGE_REQUEST_PROJECT_ID=3,
            CI_MERGE_REQUEST_IID=7,
        )
        self.assertRegex(call, "body@comment.md API/projects/3/merge_requests/7/notes$")
