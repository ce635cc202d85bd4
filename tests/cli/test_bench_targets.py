"""`make bench` fails on a missed target, once it has shown every figure."""

import sys

from support import ROOT, Case, run


class Targets(Case):
    def test_only_a_miss_fails_the_script(self):
        for value, status in [("2", 0), ("4", 1), ("0", 1), ("float('nan')", 1)]:
            script = self.write(
                "bench_a.py",
                "from support import target\n"
                f"target('first', {value}, at_least=1, at_most=3)\n"
                "target('second', 1, at_most=1)\n",
            )
            done = run(sys.executable, ROOT / "tests/bench/run.py", script, status=status)
            self.assertIn("met    second", done.stdout)
            self.assertEqual("missed: first" in done.stderr, bool(status))
