"""`cperf exec`, on commands whose work is known."""

import os
import re
import subprocess

from pprof_file import Profile
from support import CPERF, Case, build, cperf, is_running, results, wait_until

MIB = 1 << 20


def work(script):
    return [build("exec_work.c", harness=False), *script.split()]


def measure(*words, **options):
    done = cperf("exec", "-counters", "none", *words, **options)
    done.lines = results(done.stdout)
    done.values = done.lines[0].values if done.lines else None
    return done


def cpu_ns(values):
    return values["user-ns/op"] + values["sys-ns/op"]


class Runs(Case):
    def test_warm_up_runs_give_no_lines(self):
        log = self.dir / "log"
        done = measure("-count", 3, "-warmup", 2, "--", "sh", "-c", 'echo run >> "$0"', log)
        self.assertEqual((len(done.lines), log.read_text()), (3, "run\n" * 5))
        self.assertRegex(done.lines[0].name, r"^BenchmarkExec/sh(-\d+)?$")

    def test_arguments_reach_the_command_as_typed_and_its_output_stays_off_ours(self):
        words = ["printf", "Benchmark[%s] 1 2 ns/op\n", "$HOME; *", "-count", "--", ""]
        for separator in (["--"], []):
            done = measure(*separator, *words)
            self.assertEqual(re.findall(r"\[(.*)\]", done.stderr), words[2:])
            self.assertEqual(len(done.lines), 1)
            for line in done.stdout.splitlines():
                self.assertRegex(line, r"^(goos: |goarch: |cpu: |# |BenchmarkExec/)")

    def test_quiet_discards_output_but_not_errors(self):
        done = measure("-quiet", "--", "sh", "-c", "echo out; echo err >&2")
        self.assertEqual(done.stderr, "err\n")

    def test_the_command_inherits_no_descriptors_and_no_ignored_signals(self):
        done = measure(
            "--", "sh", "-c", "ls /proc/$$/fd; grep -E '^Sig(Ign|Blk)' /proc/self/status"
        )
        self.assertEqual(done.stderr.split()[:4], ["0", "1", "2", "SigBlk:"])
        blocked, ignored = (int(mask, 16) for mask in re.findall(r"\t(\w+)", done.stderr))
        self.assertEqual((blocked, ignored & 1 << 12), (0, 0))

    def test_a_name_becomes_one_that_benchstat_reads(self):
        for typed, name in [("sort a\u00a0b/n=1", "Sort_a_b/n=1"), ("BenchmarkSum", "Sum")]:
            done = measure("-name", typed, "--", "true")
            self.assertRegex(done.lines[0].name, rf"^Benchmark{name}(-\d+)?$")


class Figures(Case):
    def test_cpu_time_covers_threads_and_children(self):
        values = measure("--", *work("fork 2 threads 2 spin 50")).values
        self.assertBetween(cpu_ns(values), 196e6, 300e6)
        self.assertAlmostEqual(
            values["cpu-percent"], 100 * cpu_ns(values) / values["ns/op"], delta=0.01
        )

    def test_sleep_is_wall_time_and_a_context_switch(self):
        values = measure("--", *work("sleep 20 " * 5)).values
        self.assertGreater(values["ns/op"], 100e6)
        self.assertLess(cpu_ns(values), 50e6)
        self.assertGreaterEqual(values["context-switches/op"], 5)

    def test_ops_divides_the_totals_but_not_the_peak(self):
        line = measure("-ops", 64, "--", *work("touch 64")).lines[0]
        self.assertEqual(line.iterations, 64)
        self.assertBetween(line.values["page-faults/op"], 256, 260)
        self.assertBetween(line.values["peak-RSS-bytes"], 64 * MIB, 67 * MIB)

    def test_peak_rss_has_none_of_cperfs_own_memory(self):
        source = self.write(
            "tiny.c", 'void _start(void) { __asm__("syscall" :: "a"(60), "D"(0)); }'
        )
        tiny = build(source, cc="gcc -static -nostdlib", harness=False)
        self.assertLess(measure("--", tiny).values["peak-RSS-bytes"], 1.25 * MIB)

    def test_instructions_are_counted_over_threads_and_children(self):
        done = measure(
            "-counters",
            "instructions,cycles",
            "-ops",
            1_000_000,
            "--",
            *work("fork 2 threads 2 loop 1000000"),
        )
        self.assertBetween(done.values["instructions/op"], 8, 8.5)
        self.assertTrue({"cycles/op", "est-cycles/op"} & set(done.values))
        self.assertRegex(done.stdout, r"# source instructions/op: (pmu|tracer)")

    def test_the_profile_has_the_children_and_no_warm_up(self):
        path = self.dir / "cpu.pb.gz"
        done = measure(
            "-cpuprofile",
            path,
            "-warmup",
            1,
            "-count",
            2,
            "-ops",
            7,
            "--",
            *work("fork 1 spin 50"),
            status=None,
        )
        if done.returncode and "perf_event" in done.stderr:
            self.skipTest(done.stderr)
        profile, name = Profile(path), done.lines[0].name
        self.assertGreater(profile.total("samples", "count_down", benchmark=name), 20)
        self.assertEqual(profile.iterations(name), 14)

    def test_the_timeline_shows_the_peak_of_all_processes(self):
        done = measure("-timeline", "--", *work("fork 2 touch 32 threads 3 sleep 700"))
        self.assertEqual(len(done.lines), 1)
        self.assertRegex(done.stderr, r"Threads\n +9 \|")
        self.assertBetween(float(re.search(r"RSS\n +([\d.]+) MiB", done.stderr)[1]), 64, 72)
        self.assertBetween(float(re.search(r"anonymous +([\d.]+) MiB", done.stderr)[1]), 60, 66)
        self.assertBetween(float(re.search(r"files +([\d.]+) MiB", done.stderr)[1]), 0.5, 8)


class Failures(Case):
    def test_a_failed_run_is_no_sample(self):
        for command, message in [
            (["sh", "-c", "exit 3"], "status 3"),
            (["sh", "-c", "kill -SEGV $$"], "SIGSEGV"),
            (["sh", "-c", "kill -TERM 0"], "SIGTERM"),
            ([self.dir / "absent"], "No such file"),
            ([self.write("plain", "")], "Permission denied"),
        ]:
            with self.subTest(command):
                done = measure("--", *command, status=1, cwd=self.dir, process_group=0)
                self.assertIn(message, done.stderr)
                self.assertRegex(done.stdout, r"^--- FAIL: BenchmarkExec/.*\n    .*\n$")

    def test_lines_before_a_failure_are_kept(self):
        script = 'echo >> "$0"; test $(wc -l < "$0") -ne 3'
        done = measure("-count", 5, "--", "sh", "-c", script, self.dir / "log", status=1)
        self.assertEqual(len(done.lines), 2)
        self.assertIn("run 3: sh: exited with status 1", done.stderr)

    def test_wrong_usage_and_a_bad_profile_path_run_nothing(self):
        mark = ["--", "touch", self.dir / "ran"]
        self.assertIn("name a command", measure("--", status=2).stderr)
        self.assertIn("at least 1", measure("-ops", 0, *mark, status=2).stderr)
        self.assertIn("instrctions", measure("-counters", "instrctions", *mark, status=2).stderr)
        for flags in ["-profile-event", "page-faults"], ["-profile-hz", 99]:
            self.assertIn("needs -cpuprofile", measure(*flags, *mark, status=2).stderr)
        measure("-cpuprofile", self.dir / "cpu", "-profile-event", "page-falts", *mark, status=2)
        measure("-cpuprofile", self.dir / "absent" / "cpu", *mark, status=1)
        self.assertEqual(os.listdir(self.dir), [])

    def test_a_timeout_ends_the_command(self):
        done = measure("-timeout", "50ms", "--", "sleep", 30, status=1)
        self.assertIn("did not end within -timeout", done.stderr)

    def test_the_commands_children_do_not_outlive_cperf(self):
        words = [CPERF, "exec", "-counters", "none", "--", "sh", "-c", "sleep 60 & echo $!; wait"]
        with subprocess.Popen(words, stderr=subprocess.PIPE) as supervisor:
            grandchild = int(supervisor.stderr.readline())
            supervisor.kill()
        self.assertTrue(wait_until(lambda: not is_running(grandchild), 30))
