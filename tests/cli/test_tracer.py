"""The tracer on its own: programs behave as they do natively, or it says why it cannot count."""

import collections
import os
import shlex
import signal
import subprocess

from support import TRACEABLE, build, is_running, run, wait_until
from tracing import CC, DRIVER, TracerCase, offset, program, symbols


class Unchanged(TracerCase):
    def test_random_instructions_leave_the_same_registers_flags_and_memory(self):
        binary = build("traced/random.c", cc=CC, link=["-lZydis"], harness=False)
        for options, first, count in (("", 0, 100), ("log", 1000, 24)):
            native = run(binary, first, count).stdout
            self.assertEqual(len({line.split()[1] for line in native.splitlines()}), count)
            self.assertEqual(self.trace(options, binary, first, count).output, native)

    def test_a_storm_of_signals_that_edit_their_contexts_changes_no_result_or_count(self):
        binary = program("signals")
        for options in ("", "log"):
            report = self.trace(options, binary, "storm")
            rounds = int(report.output)
            self.assertEqual(report.runs(binary, "churned"), rounds)
            self.assertEqual(report.runs(binary, "churn_leaf"), rounds)
            leaf = symbols(binary)["churn_leaf"]
            calls = [count for key, count in report.of("call").items() if offset(key[2]) == leaf]
            self.assertEqual(calls, [rounds])
            self.assertGreater(report.runs(binary, "preempted"), 0)
        self.assertEqual(report.values["logged"], report.values["instructions"])

    def test_a_timer_that_outruns_the_tracer_does_not_starve_the_program(self):
        binary = program("signals")
        self.assertEqual(self.trace("", binary, "fast_timer").runs(binary, "spun"), 10000000)

    def test_the_kernel_still_aborts_a_restartable_sequence(self):
        binary = program("signals")
        for options in ("", "log"):
            self.trace(options, binary, "rseq_fault")
            report = self.trace(options, binary, "rseq_race")
            attempts, aborts = map(int, report.output.split())
            self.assertEqual(report.runs(binary, "add_one"), attempts)
            self.assertEqual(report.runs(binary, "add_aborted"), aborts)

    def test_signals_that_are_blocked_ignored_queued_or_stop_do_as_they_would(self):
        for case in ("blocked_sigtrap", "ignored_signal", "stop_and_continue", "queued_signals"):
            with self.subTest(case):
                self.trace("", program("signals"), case)

    def test_ignored_signals_neither_end_a_wait_nor_prolong_it_for_ever(self):
        for case in ("timed_waits", "signal_taken_by_another_thread"):
            with self.subTest(case):
                self.trace("", program("blocked"), case)

    def test_only_a_handler_cuts_a_write_short(self):
        for case in ("long_writes", "handlers_still_interrupt"):
            with self.subTest(case):
                self.trace("", program("blocked"), case)

    def test_generated_code_runs_with_the_alignment_check_flag_set(self):
        for options in ("", "log"):
            self.trace(options, program("code"), "alignment_check")

    def test_a_cache_that_fills_under_running_threads_loses_no_count(self):
        binary = program("processes")
        report = self.trace("small log", binary, "much_code")
        self.assertEqual(report.runs(binary, "spun"), 3 * 2 * 6000)
        self.assertEqual(report.values["logged"], report.values["instructions"])


class Regions(TracerCase):
    def test_attaching_finds_sleeping_and_running_threads_and_children_and_lets_them_go(self):
        binary = program("processes")
        report = self.trace("attach", binary, "attached")
        self.assertEqual(report.runs(binary, "spun"), 111)
        self.assertEqual(len(report.of("thread")), 4)

    def test_only_what_runs_unpaused_between_the_markers_counts(self):
        binary = program("processes")
        names = symbols(binary)
        harness = range(names["__start_harness"], names["__stop_harness"])
        for case in ("paused_alone", "paused_with_pool", "paused_with_child", "forks_while_paused"):
            for options in ("attach", "attach log callers"):
                with self.subTest(case=case, options=options):
                    report = self.trace(options, binary, case)
                    self.assertEqual(report.runs(binary, "spun"), 111)
                    self.assertFalse([k for k in report.of("site") if offset(k[1]) in harness])

    def test_a_gather_logs_the_addresses_of_its_lanes(self):
        def digest(case):
            # The markers touch the stack, whose place follows the length of the arguments.
            filler = "-" * (16 - len(case))
            return self.trace("attach log", program("processes"), case, filler).values["digest"]

        for flag, case in (("avx2", "gathers"), ("avx512f", "wide_gather")):
            with self.subTest(case):
                self.needs_cpu(flag)
                self.assertEqual(digest(case), digest("loads"))

    def test_divisions_log_their_quotients(self):
        report = self.trace("attach log", program("processes"), "divides")
        self.assertEqual(report.values["quotients"], 100 + 14)

    def test_denormals_are_reported_only_if_they_came_under_the_tracer(self):
        for env, expected in (({}, 0), ({"LATER": 1}, 1)):
            report = self.trace("attach", program("processes"), "denormals", env=env)
            self.assertEqual(report.values["denormals"], expected)

    def callers_of_spin(self, case):
        """The spins by the names of their callers, up to the case's own function."""
        binary = program("code")
        names = symbols(binary)
        found = collections.Counter()
        for key, count in self.trace("callers", binary, case).of("site").items():
            if offset(key[1]) == names["spun"]:
                stack = [
                    max((a, n) for n, a in names.items() if a <= offset(p))[1] for p in key[2:4]
                ]
                found[" < ".join(stack)] += count
        return found

    def test_callers_are_exact(self):
        self.assertEqual(
            self.callers_of_spin("two_callers"),
            {"light_caller < two_callers": 100, "heavy_caller < two_callers": 900},
        )
        self.assertEqual(self.callers_of_spin("long_jumps"), {"long_jumps < main": 100})
        self.assertEqual(self.callers_of_spin("coroutines")["coroutines < main"], 42)

    def test_the_fixed_cpu_hides_what_differs_between_machines(self):
        self.needs_cpu("avx2")
        report = self.trace("fixed", program("code", "-pie"), "describe_cpu")
        self.assertRegex(
            report.output, r"^v3=1 avx512=0 sha=0 states=7 vdso=0 hwcap2=0 stack=12288"
        )
        report = self.trace("fixed", program("code"), "vdso")
        self.assertFalse([key for key in report.of("site") if key[1].startswith("[vdso]")])


class Refusals(TracerCase):
    def check(self, reason, *command, output="done\n", **more):
        report = self.drive("", *command, **more)
        self.assertIn(reason, report.values["refused"])
        self.assertNotIn("instructions", report.values)
        self.assertEqual(report.output, output)

    def test_a_program_that_uses_gs_runs_on_natively(self):
        self.check("%gs", program("code"), "reads_gs")

    def test_a_sandbox_runs_on_natively_with_its_threads_and_children(self):
        self.check("seccomp", program("processes"), "sandboxed")

    def test_the_leak_sanitizer_still_works(self):
        source = self.write("clean.c", "int main(void) { return 0; }")
        binary = build(source, cc="gcc -fsanitize=address", harness=False)
        self.check("LeakSanitizer", binary, output="")

    def test_32_bit_code(self):
        source = self.write(
            "old.s", ".globl _start\n_start: mov $1, %eax; mov $3, %ebx; int $128\n"
        )
        run("gcc", "-m32", "-static", "-nostdlib", source, "-o", self.dir / "old")
        if run("sh", "-c", self.dir / "old", status=None).returncode != 3:
            self.skipTest("this kernel runs no 32-bit code")
        self.check("32-bit", self.dir / "old", output="", status=3 << 8)

    def test_where_ptrace_is_denied(self):
        command = shlex.join(map(str, [DRIVER, self.dir / "report", "--", "echo", "done"]))
        done = run(program("processes"), "without_ptrace", env={"COMMAND": command, **TRACEABLE})
        self.assertEqual(done.stdout, "done\n")
        self.assertIn("refused\tptrace is denied", (self.dir / "report").read_text())

    def test_no_process_is_left_when_the_tracer_is_killed(self):
        command = [DRIVER, self.dir / "report", "--", program("processes"), "sleeps"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as driver:
            pids = [int(word) for word in driver.stdout.readline().split()]
            os.kill(driver.pid, signal.SIGKILL)
        self.assertEqual(len(pids), 2)
        self.assertTrue(wait_until(lambda: not any(map(is_running, pids))))
