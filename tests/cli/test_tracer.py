"""The tracer on its own, against single-stepping and against the same program run natively."""

import collections
import os
import pathlib
import shlex
import signal
import subprocess

from support import BUILD, PROGRAMS, ROOT, Case, build, is_running, run, wait_until

DRIVER = BUILD / "tests" / "trace_driver"
CC = f"gcc -O2 -D_GNU_SOURCE -I{ROOT}"
STATIC_BASE = 0x400000
SKIPPED = 77 << 8  # a program's status


def program(name, flags="-static"):
    """The times of the files that it includes go into the command, so that a change builds anew."""
    included = (PROGRAMS / "traced" / "cases.h", ROOT / "harness" / "model_hooks.c")
    stamp = max(path.stat().st_mtime_ns for path in included)
    return build(f"traced/{name}.c", cc=f"{CC} {flags} -DSTAMP={stamp}", harness=False)


def symbols(binary):
    """Each symbol's place in a static program, as the driver prints places."""
    rows = [line.split() for line in run("nm", binary).stdout.splitlines()]
    return {row[2]: int(row[0], 16) - STATIC_BASE for row in rows if len(row) == 3}


def offset(place):
    return int(place.rpartition("+")[2], 16)


class Report:
    """What the driver wrote: single values, and counts by their kind and places."""

    def __init__(self, text, output):
        self.output = output
        self.values, self.counts = {}, collections.Counter()
        for *key, value in (line.split("\t") for line in text.splitlines()):
            if len(key) > 1:
                self.counts[tuple(key)] += int(value)
            else:
                self.values[key[0]] = value if key[0] == "refused" else int(value)

    def of(self, *kinds):
        return {key: count for key, count in self.counts.items() if key[0] in kinds}

    def runs(self, binary, symbol):
        place = f"{binary}+{symbols(binary)[symbol]:x}"
        return sum(count for key, count in self.of("site").items() if key[1] == place)


class TracerCase(Case):
    def drive(self, options, *command, status=0, env=None):
        path = self.dir / "report"
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        done = run("env", "-i", *variables, DRIVER, path, *options.split(), "--", *command)
        report = Report(path.read_text(), done.stdout)
        if report.values["status"] == SKIPPED:
            self.skipTest("the kernel or libc lacks what it needs")
        self.assertEqual(report.values["status"], status, done.stderr)
        return report

    def trace(self, options, *command, **more):
        """Also checks that the total, the threads, the sites and the log agree."""
        report = self.drive(options, *command, **more)
        self.assertNotIn("refused", report.values)
        total = report.values["instructions"]
        self.assertEqual(sum(report.of("thread").values()), total)
        if "totals" not in options:
            self.assertEqual(sum(report.of("site").values()), total)
        return report

    def needs_cpu(self, flag):
        if flag not in pathlib.Path("/proc/cpuinfo").read_text().split():
            self.skipTest(f"this CPU lacks {flag}")

    def assertSameCounts(self, traced, stepped):
        wrong = {
            key: (traced.get(key), stepped.get(key))
            for key in traced.keys() | stepped.keys()
            if traced.get(key) != stepped.get(key)
        }
        self.assertTrue(stepped)
        self.assertEqual(sorted(wrong.items())[:8], [])


class EqualsSingleStepping(TracerCase):
    def check(self, *command, addresses=True, **more):
        """Every instruction's count, every jump and call, and the addresses in their order."""
        stepped = self.drive("step", *command, **more)
        for options in ("", "log"):
            traced = self.trace(options, *command, **more)
            self.assertSameCounts(traced.of("site", "jump", "call"), dict(stepped.counts))
        self.assertEqual(traced.values["logged"], stepped.values["instructions"])
        if addresses:
            self.assertEqual(traced.values["digest"], stepped.values["digest"])
        return traced

    def check_exact_section(self, binary, case):
        """For a program in which only the section named "exact" repeats exactly."""
        rows = [line.split() for line in run("objdump", "-h", binary).stdout.splitlines()]
        size, start = next((int(r[2], 16), int(r[5], 16)) for r in rows if r[1:2] == ["exact"])

        def inside(report):
            counts = report.of("site", "jump", "call").items()
            return {key: count for key, count in counts if 0 <= offset(key[1]) - start < size}

        traced = self.trace("", binary, case)
        self.assertSameCounts(inside(traced), inside(self.drive("step", binary, case)))
        return traced

    def test_avx512(self):
        self.needs_cpu("avx512f")
        self.check(program("code"), "avx512")

    def test_sha(self):
        self.needs_cpu("sha_ni")
        self.check(program("code"), "sha")

    def test_rep_counts_once_and_loop_jrcxz_and_ret_with_an_operand_work(self):
        self.check(program("code"), "odd_instructions")

    def test_the_vdso_from_a_stripped_static_pie(self):
        traced = self.check(program("code", "-static-pie -s"), "vdso")
        self.assertTrue(any(key[1].startswith("[vdso]") for key in traced.of("site")))

    def test_longjmp(self):
        self.check(program("code"), "long_jumps")

    def test_swapcontext(self):
        self.check(program("code"), "coroutines")

    def test_exceptions(self):
        cc = "g++ -O2 -static-pie"
        self.check(build("traced/exceptions.cc", cc=cc, harness=False))

    def test_code_that_is_written_at_run_time(self):
        for case in ("rewritten", "reprotected", "mapped_twice"):
            with self.subTest(case):
                self.check(program("code"), case)

    def test_two_libraries_at_one_address_keep_their_own_counts(self):
        env = {}
        for number, name in enumerate(("FIRST", "SECOND"), 1):
            source = self.write(f"{name}.c", f"int answer(void) {{ return {number}; }}")
            env[name] = self.dir / f"{name}.so"
            run("gcc", "-shared", "-nostdlib", source, "-o", env[name])
        self.check(program("code", "-pie"), "libraries", env=env)

    def test_faults_show_the_original_context_and_do_not_count(self):
        for case in ("faults", "retried_fault", "alternate_stack"):
            with self.subTest(case):
                self.check(program("signals"), case)

    def test_a_crash_keeps_its_signal_and_its_count(self):
        self.check(program("signals"), "crash", status=signal.SIGILL)

    def test_interrupted_and_restarted_system_calls(self):
        self.check_exact_section(program("signals"), "interrupted_calls")

    def test_threads(self):
        traced = self.check_exact_section(program("processes"), "threads")
        self.assertEqual(len(traced.of("thread")), 9)

    def test_fork_vfork_and_exec(self):
        traced = self.check(program("processes"), "children", addresses=False)
        self.assertEqual(len(traced.of("thread")), 3)

    def test_posix_spawn(self):
        """Stepping unblocks SIGTRAP, and posix_spawn's path depends on what is blocked."""
        self.check_exact_section(program("processes"), "spawns")

    def test_the_first_thread_may_end_first_or_be_replaced(self):
        for case in ("first_thread_ends", "exec_in_thread"):
            with self.subTest(case):
                self.check_exact_section(program("processes"), case)


class Unchanged(TracerCase):
    def test_random_instructions_leave_the_same_registers_flags_and_memory(self):
        binary = build("traced/random.c", cc=CC, link=["-lZydis"], harness=False)
        for options, first in (("", 0), ("log small", 1000)):
            native = run(binary, first, 100).stdout
            self.assertEqual(len({line.split()[1] for line in native.splitlines()}), 100)
            self.assertEqual(self.trace(options, binary, first, 100).output, native)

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
        binary = program("processes")
        loads = self.trace("attach log", binary, "loads").values["digest"]
        for flag, case in (("avx2", "gathers"), ("avx512f", "wide_gather")):
            with self.subTest(case):
                self.needs_cpu(flag)
                self.assertEqual(self.trace("attach log", binary, case).values["digest"], loads)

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
        done = run(program("processes"), "without_ptrace", env={"COMMAND": command})
        self.assertEqual(done.stdout, "done\n")
        self.assertIn("refused\tptrace is denied", (self.dir / "report").read_text())

    def test_no_process_is_left_when_the_tracer_is_killed(self):
        command = [DRIVER, self.dir / "report", "--", program("processes"), "sleeps"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as driver:
            pids = [int(word) for word in driver.stdout.readline().split()]
            os.kill(driver.pid, signal.SIGKILL)
        self.assertEqual(len(pids), 2)
        self.assertTrue(wait_until(lambda: not any(map(is_running, pids))))
