"""`cperf bisect`, on changes so large that a busy machine does not hide them."""

import json

from repository import MAKE, Repository

QUICK = ["-counters", "none", "-count", 16, "-benchtime", "2ms"]


class Bisect(Repository):
    def bisect(self, *words, revisions="first..main", **options):
        return self.cperf("bisect", *QUICK, "-git", revisions, *MAKE, *words, **options)

    def test_it_finds_a_commit_in_a_merged_branch_past_one_that_does_not_build(self):
        self.git("checkout", "-b", "topic")
        self.commit("broken")
        self.commit("still_broken")
        self.commit(100)
        wanted = self.commit(1000, "Do more")
        self.commit()
        self.git("checkout", "main")
        self.git("merge", "--no-ff", "topic", "-m", "Merge")
        done = self.bisect("-format", "json")
        report = json.loads(done.stdout)
        self.assertEqual(report["commit"], wanted)
        self.assertFalse(report["bisect"]["several_steps"])
        (explained,) = report["benchmarks"]
        self.assertEqual(
            [explained["units"]["steps"][side] for side in ("old", "new")], [100, 1000]
        )
        self.assertEqual(explained["findings"][0]["function"], "work")
        self.assertRegex(done.stderr, r"commits left +after .* Do more")

    def test_it_follows_the_larger_of_two_gains_and_tells_of_the_other(self):
        start = self.commit(8000)
        self.commit(2000)
        wanted = self.commit(40, "Do less")
        text = self.bisect("-brief", revisions=start).stdout
        self.assertRegex(text, rf"^Commit {wanted} changed ns/op of Work by -9\d.*\n.*Do less")
        self.assertRegex(text, rf"several steps.*\n.*before this one.*-git {start[:12]}\.\.")

    def test_a_skipped_parent_leaves_several_suspects(self):
        suspects = [self.commit("broken"), self.commit(1000)]
        report = json.loads(self.bisect("-format", "json").stdout)
        self.assertNotIn("commit", report)
        self.assertEqual(report["bisect"]["suspects"], suspects[::-1])
        self.assertIn("cannot build", report["bisect"]["steps"][1]["error"])

    def test_it_says_when_the_ends_do_not_differ(self):
        self.commit()
        self.assertIn("The ends do not differ", self.bisect("-alpha", "1e-6").stdout)

    def test_wrong_ends_get_a_remedy(self):
        self.commit()
        self.assertIn(
            "put the earlier one first", self.bisect(revisions="main..first", status=1).stderr
        )
        self.assertIn("nothing to search", self.bisect(revisions="main", status=1).stderr)
        self.assertIn("-git GOOD..BAD", self.cperf("bisect", *MAKE, status=2).stderr)
