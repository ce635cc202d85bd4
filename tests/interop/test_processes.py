"""`cperf http` against nginx's own log, and both commands' output in benchstat and pprof."""

import collections
import re

import servers
from support import ROOT, Case, build, cperf, results, run


class Processes(Case):
    def test_counts_equal_nginxs_log(self):
        counted = collections.Counter()
        with servers.nginx(self.dir, log=True) as nginx:
            for words in (["-n", 5003], ["-z", "300ms"], ["-n", 500, "-disable-keepalive"]):
                (line,) = results(cperf("http", *words, "-pid", nginx.pid, nginx.url).stdout)
                counted["200"] += line.values["status-200"]
                self.assertGreater(line.values["server-cpu-ns/op"], 1000, "the worker is left out")
            missing = cperf("http", "-n", 77, nginx.url + "missing", status=1).stderr
            counted["404"] += int(re.search(r"\[404\] (\d+) responses", missing)[1])
        self.assertEqual(
            counted, collections.Counter((self.dir / "access.log").read_text().split())
        )

    def test_benchstat_and_pprof_read_what_http_writes(self):
        profile = self.dir / "cpu.pb.gz"
        with servers.program(build("http_server.c", cc="gcc -O0 -g", harness=False)) as server:
            words = ["-n", 1000, "-c", 2, "-count", 2, "-pid", server.pid, "-cpuprofile", profile]
            lines = self.write("lines", cperf("http", *words, server.url).stdout)
        tables = run("benchstat", lines)
        self.assertEqual(tables.stderr, "")
        for unit in ("sec/op", "p99.9-sec", "req/s", "server-cpu-sec/op"):
            self.assertIn(f" {unit} ", tables.stdout)
        self.assertRegex(run("pprof", "-top", profile).stdout, r"cum%\n.* checksum\n")

    def test_benchstat_and_pprof_read_what_exec_writes(self):
        profile = self.dir / "cpu.pb.gz"
        command = [build("exec_work.c", harness=False), "fork", 1, "threads", 2, "spin", 100]
        done = cperf("exec", "-count", 2, "-cpuprofile", profile, "--", *command)
        tables = run("benchstat", self.write("lines", done.stdout))
        self.assertEqual(tables.stderr, "")
        self.assertRegex(tables.stdout, r"peak-RSS-bytes .*\nExec/exec_work\S* +[\d.]+[KM]i")
        self.assertRegex(run("pprof", "-top", profile).stdout, r"cum%\n.* count_down\n")

    def count_go(self, name, *flags):
        run("go", "build", "-o", self.dir / name, ROOT / "tests" / "interop" / "go" / f"{name}.go")
        model = ["-counters", "instructions", "-counter-source", "model", "-count", 1]
        return cperf("exec", *model, *flags, "--", self.dir / name)

    def test_a_go_command_that_needs_preemption_is_counted(self):
        (line,) = results(self.count_go("spinning").stdout)
        self.assertGreater(line.values["instructions/op"], 1e6)

    def test_a_go_command_that_collects_garbage_is_counted(self):
        (line,) = results(self.count_go("garbage", "-ops", 400_000).stdout)
        self.assertBetween(line.values["instructions/op"], 100, 10_000)
