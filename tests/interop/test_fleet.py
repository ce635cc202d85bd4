"""The recipes of docs/fleet.md, on this machine alone."""

import os
import re
import shutil

import manual
from support import BUILD, Case, build, results, run

NAMES = [f"BenchmarkPart/i={i}" for i in range(6)]
SOURCE = """#include <cperf.h>
CPERF_BENCH(Part, "i=0,1,2,3,4,5") { CPERF_LOOP(b) { cperf_keep(b); } }
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""


class Fleet(Case):
    def setUp(self):
        super().setUp()
        shutil.copy(build(self.write("parts.c", SOURCE)), self.dir / "bench")

    def shell(self, recipe, **env):
        script = re.sub("cperf (run|ab)", r"\g<0> -benchtime 10x", recipe)
        env |= {"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}", "HOME": self.dir}
        return run("bash", "-e", "-c", script, cwd=self.dir, env=env)

    def assertWhole(self):
        path = self.dir / "all.txt"
        self.assertCountEqual([result.name for result in results(path.read_text())], NAMES * 6)
        done = run("benchstat", "-filter", ".unit:ns/op", path)
        self.assertEqual(done.stderr, "")
        self.assertEqual(done.stdout.count("sec/op"), 1)
        self.assertEqual(done.stdout.count("Part/i="), len(NAMES))

    def test_gnu_parallel(self):
        self.write("hosts", ":\n")
        self.shell(manual.example("fleet", "bash", "parallel"))
        self.assertWhole()

    def test_each_task_of_a_slurm_array(self):
        script = manual.example("fleet", "bash", "#SBATCH")
        last = int(re.search(r"--array=1-(\d+)", script)[1])
        for task in range(1, last + 1):
            self.shell(script, SLURM_ARRAY_TASK_ID=task)
        self.shell("cat shard-*.txt > all.txt")
        self.assertWhole()

    def test_each_job_of_a_ci_matrix(self):
        step = manual.example("fleet", "yaml").split("run: |\n")[1].replace("ns/op=2%,", "")
        self.shell("mkdir old new; cp bench old; cp bench new")
        for shard in "1234":
            self.shell(step.replace("${{ matrix.shard }}", shard), GITHUB_STEP_SUMMARY="summary")
        summary = (self.dir / "summary").read_text()
        self.assertEqual(set(re.findall(r"i\\?=(\d)", summary)), set("012345"))
