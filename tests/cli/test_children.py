"""What the processes that cperf starts are given, and that none of them is left."""

import os
import re
import signal
import subprocess

from support import CPERF, Case, build, cperf, is_running, results, run, wait_until

EXEC = ["exec", "-counters", "none"]
TEXT = "one\ntwo\nthree\n"


class Input(Case):
    def reads(self, *flags, **options):
        """What each run of a command read, and cperf's standard error."""
        log = self.write("log", "")
        command = ["sh", "-c", 'cat >> "$0"; echo end >> "$0"', log]
        done = cperf("exec", "-count", 2, "-warmup", 1, *flags, "--", *command, **options)
        return log.read_text().split("end\n")[:-1], done.stderr

    def test_a_file_reaches_every_pass_from_its_start_and_our_offset_stays(self):
        with open(self.write("in", TEXT), "rb", buffering=0) as file:
            file.read(2)
            runs, _ = self.reads("-timeline", "-counters", "instructions", stdin=file)
            self.assertEqual(file.tell(), 2)
        self.assertGreaterEqual(len(runs), 4)
        self.assertEqual(set(runs), {TEXT})

    def test_a_deleted_file_is_still_read(self):
        with open(self.write("in", TEXT)) as file:
            os.unlink(file.name)
            self.assertEqual(self.reads("-counters", "none", stdin=file)[0], [TEXT] * 3)

    def test_the_flag_takes_a_file_or_a_pipe(self):
        for path, piped in [(self.write("in", TEXT), "other"), ("-", TEXT), ("/dev/stdin", TEXT)]:
            got = self.reads("-counters", "none", "-stdin", path, input=piped)
            self.assertEqual(got, ([TEXT] * 3, ""))

    def test_the_flag_takes_process_substitution(self):
        done = run(
            "bash", "-c", '"$0" exec -counters none -count 2 -stdin <(seq 30000) wc -l', CPERF
        )
        self.assertEqual(done.stderr.split(), ["30000"] * 2)

    def test_a_pipe_without_the_flag_gets_a_note(self):
        runs, errors = self.reads("-counters", "none", input=TEXT)
        self.assertEqual(runs, [""] * 3)
        self.assertRegex(errors, "does not get it.*-stdin -")

    def test_what_cannot_be_read_is_named(self):
        for path, cause in [(self.dir, "Is a directory"), (self.dir / "none", "No such file")]:
            self.assertIn(f"{path}: {cause}", cperf(*EXEC, "-stdin", path, "true", status=1).stderr)


class Inherited(Case):
    def test_limits_and_signals_are_those_that_cperf_started_with(self):
        show = "ulimit -Sn; exec grep -E '^(Sig(Ign|Blk)|Cpus_allowed):' /proc/self/status"
        wrapper = self.write("wrapper", f"#!/bin/sh\n({show})\nexec {build('sum.c')}\n")
        wrapper.chmod(0o755)
        profiled = ["-count", 2, "-counters", "none", "-cpuprofile", self.dir / "cpu"]
        for traps in ("", "trap '' PIPE HUP;"):
            start = ["setsid", "-w", "sh", "-c", f'{traps} ulimit -Sn 99; exec "$@"', "sh"]
            direct = run(*start, "sh", "-c", show).stdout.splitlines()
            for words in (
                ["exec", *profiled, "sh", "-c", show],
                ["run", *profiled, "-benchtime=9x", wrapper],
            ):
                done = run(*start, CPERF, *words, status=None)
                if "perf_event" in done.stderr and done.returncode:
                    self.skipTest("no perf_event_open")
                seen = re.findall(r"^(?:\d+|\w+:\t\S+)$", done.stderr, re.M)
                self.assertEqual(set(seen), set(direct), done.stderr)
                self.assertGreaterEqual(len(seen), 2 * len(direct))


class Leftovers(Case):
    def setUp(self):
        super().setUp()
        self.program = build("daemon.c")
        self.pids = self.write("pids", "")
        self.temporary = self.dir / "tmp"
        self.temporary.mkdir()
        self.env = {"PIDS": str(self.pids), "TMPDIR": str(self.temporary)}

    def helpers(self):
        return self.pids.read_text().split()

    def left(self):
        return [*filter(is_running, self.helpers()), *self.temporary.iterdir()]

    def forms(self, name):
        flags = ["-bench", name, "-benchtime", "10x", "-counters", "none", "-count", "2"]
        return [
            ["run", *flags, self.program],
            ["ab", *flags, self.program, self.program],
            ["explain", *flags[:4], "-count", "2", self.program, self.program],
            [*EXEC, self.program, "-single", name, "-benchtime", "1x"],
        ]

    def test_daemons_end_with_cperf(self):
        for words in self.forms("Client"):
            self.pids.write_text("")
            cperf(*words, env=self.env)
            self.assertGreaterEqual(len(self.helpers()), 2)
            self.assertEqual(self.left(), [], words)

    def test_daemons_end_before_the_next_benchmark(self):
        done = cperf("run", "-bench=Client|Next", "-benchtime=1x", self.program, env=self.env)
        self.assertEqual((len(results(done.stdout)), len(self.helpers())), (2, 2))

    def interrupt(self, words, number):
        self.pids.write_text("")
        quiet = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        env = {**os.environ, **self.env}
        with subprocess.Popen([CPERF, *words], env=env, start_new_session=True, **quiet) as process:
            started = wait_until(lambda: len(self.helpers()) >= 2)
            os.killpg(process.pid, number)
        self.assertTrue(started)
        if number == signal.SIGKILL:
            wait_until(lambda: not self.left())
        self.assertEqual(self.left(), [], (words, number))

    def test_daemons_end_when_cperfs_group_is_killed(self):
        for words in self.forms("Stuck"):
            for number in (signal.SIGTERM, signal.SIGKILL):
                self.interrupt(words, number)

    def test_an_interrupted_compiler_leaves_no_files(self):
        slow = self.write("slow", '#!/bin/sh\necho $$ $PPID > "$PIDS"\nexec sleep 100\n')
        slow.chmod(0o755)
        source = self.write("empty.c", "")
        for number in (signal.SIGTERM, signal.SIGKILL):
            self.interrupt(["run", "-cc", f"gcc -wrapper {slow}", source], number)
