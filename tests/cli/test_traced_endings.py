"""However a traced pass ends, the time is kept and no process is left."""

import os
import signal
import subprocess

import sampling
from support import CPERF, Case, build, is_running, results, run, wait_until


class Endings(Case):
    def forms(self, *flags):
        """Attached at the loop, traced from its exec, and as a command."""
        program, flags = build("count_endings.c"), ["-counters", "instructions", *flags]
        for words in (
            ["run", "-benchtime", "3x", *flags, program],
            ["run", "-benchtime", "3x", *flags, "-counter-source", "model", program],
            ["exec", *flags, program, "-single", "Ending", "-benchtime", "1x"],
        ):
            self.pids = self.write("pids", "")
            yield [*sampling.without_perf(), CPERF, *words]

    def started(self):
        return self.pids.read_text().split()

    def left(self):
        return [*filter(is_running, self.started())]

    def assertOnlyTimed(self, ending, cause, *flags):
        for words in self.forms(*flags):
            done = run(*words, env={"ENDING": ending, "PIDS": self.pids})
            (line,) = results(done.stdout)
            self.assertIn("ns/op", line.values)
            self.assertNotIn("instructions/op", line.values)
            self.assertRegex(done.stderr, f"left out: under the tracer.*{cause}")
            self.assertEqual((len(self.started()), self.left()), (2, []), words)

    def test_a_crash(self):
        self.assertOnlyTimed("crash", "SIGILL")

    def test_an_exit(self):
        self.assertOnlyTimed("exit", "status 3")

    def test_a_timeout(self):
        self.assertOnlyTimed("hang", "-timeout", "-timeout", "3s")

    def test_a_signal_to_cperf(self):
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
            for words in self.forms():
                env = {**os.environ, "ENDING": "hang", "PIDS": str(self.pids)}
                with subprocess.Popen(
                    words,
                    env=env,
                    **quiet,
                ) as process:
                    started = wait_until(self.started)
                    process.send_signal(number)
                    wait_until(lambda process=process: process.poll() is not None, 30)
                    status = process.returncode
                    process.kill()
                self.assertEqual(status, -number, words)
                self.assertTrue(started)
                if number == signal.SIGKILL:
                    wait_until(lambda: not self.left())
                self.assertEqual(self.left(), [], (words, number))
