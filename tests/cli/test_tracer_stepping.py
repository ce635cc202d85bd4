"""The tracer counts what single-stepping counts, to the instruction."""

import signal

from support import build, run
from tracing import TracerCase, offset, program


class EqualsSingleStepping(TracerCase):
    def assertSameCounts(self, traced, stepped):
        wrong = {
            key: (traced.get(key), stepped.get(key))
            for key in traced.keys() | stepped.keys()
            if traced.get(key) != stepped.get(key)
        }
        self.assertTrue(stepped)
        self.assertEqual(sorted(wrong.items())[:8], [])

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
        for case in ("rewritten", "reprotected", "mapped_twice", "written_from_outside"):
            with self.subTest(case):
                self.check(program("code"), case, env={"SCRATCH": self.dir / "scratch"})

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
