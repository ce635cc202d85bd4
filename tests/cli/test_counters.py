"""-counters, doctor and events on this machine, and on it with perf_event_open refused."""

import errno
import pathlib
import re

import sampling
import support

ALWAYS = {"ns/op", "B/op", "allocs/op"}
SOFTWARE = "task-clock,page-faults,context-switches"


def cperf(words, *more, refuse=None, ptrace=True, **options):
    """With `refuse`, perf_event_open fails with that errno."""
    lead = [support.build("refuse_perf.c", harness=False), refuse] if refuse else []
    lead += [] if ptrace else sampling.without_ptrace()
    return support.run(*lead, support.CPERF, *words.split(), *more, **options)


def run(words, **options):
    return cperf(f"run -cpu 1 -benchtime 10x {words}", support.build("counted.c"), **options)


def only_values(done):
    (result,) = support.results(done.stdout)
    return result.values


def sources(done):
    return dict(re.findall(r"^# source (\S+): (\w+)", done.stdout, re.MULTILINE))


def notes(done):
    """Those about counters: one about a benchmark starts with its name."""
    return re.findall(r"^Note: (?!Benchmark)(.*)", done.stderr, re.MULTILINE)


class WithoutPmu(support.Case):
    def test_by_default_there_are_no_counters_and_one_hint(self):
        done = run("-bench Nops -count 2", refuse=errno.ENOENT)
        self.assertEqual([set(line.values) for line in support.results(done.stdout)], [ALWAYS] * 4)
        (hint,) = notes(done)
        self.assertIn("-counters default", hint)

    def test_stand_ins_have_their_own_names_and_one_note(self):
        done = run("-bench Nops1100 -counters default", refuse=errno.ENOENT)
        expected = {
            "est-cycles/op": "clock",
            "instructions/op": "tracer",
            "sim-branch-misses/op": "tracer",
            "sim-cache-misses/op": "tracer",
            "est-insn/cycle": "clock",
        }
        self.assertEqual(sources(done), expected)
        values = only_values(done)
        self.assertEqual(set(values), ALWAYS | set(expected))
        self.assertBetween(values["instructions/op"], 1100, 1103)
        ratio = values["instructions/op"] / values["est-cycles/op"]
        self.assertAlmostEqual(values["est-insn/cycle"] / ratio, 1, places=3)
        (note,) = notes(done)
        self.assertIn("no PMU", note)

    def test_an_event_without_a_stand_in_is_left_out_with_the_reason(self):
        done = run("-bench Nops100 -counters LLC-loads,r01c2,cycles:k", refuse=errno.ENOENT)
        self.assertEqual(set(only_values(done)), ALWAYS)
        (note,) = notes(done)
        self.assertRegex(note, "^LLC-loads/op, r01c2/op and cycles:k/op are left out: .* no PMU")

    def test_top_down_and_the_cores_own_events_are_left_out_with_the_reason(self):
        done = run("-bench Nops100$ -counters topdown,cpu/event=0x3c,name=x/", refuse=errno.ENOENT)
        self.assertEqual(set(only_values(done)), ALWAYS)
        self.assertRegex(done.stderr, "x/op, frontend-bound-percent, .* left out: .* no PMU")

    def test_a_stand_in_takes_the_name_of_its_event(self):
        done = run("-bench Nops100$ -counters cycles,cycles/name=c/", refuse=errno.ENOENT)
        self.assertEqual(set(only_values(done)), ALWAYS | {"est-cycles/op", "est-c/op"})

    def test_without_ptrace_the_rest_still_prints(self):
        done = run(
            "-bench Nops100 -counters cycles,instructions",
            refuse=errno.ENOENT,
            ptrace=False,
        )
        self.assertEqual(set(only_values(done)), ALWAYS | {"est-cycles/op"})
        self.assertRegex(done.stderr, "instructions/op is left out: .*ptrace is denied")

    def test_source_pmu_fails_with_the_cause(self):
        causes = {errno.ENOENT: "no PMU", errno.EACCES: "paranoid", errno.EPERM: "container"}
        for code, cause in causes.items():
            done = run("-counter-source pmu", refuse=code, status=1)
            self.assertEqual(support.results(done.stdout), [])
            self.assertEqual([word for word in causes.values() if word in done.stderr], [cause])


class Anywhere(support.Case):
    def test_faults_and_switches_are_counted_between_the_edges(self):
        for refuse in None, errno.EPERM:
            done = run(f"-bench Faults -counters {SOFTWARE}", refuse=refuse)
            values = only_values(done)
            self.assertBetween(values["page-faults/op"], 16, 17)
            self.assertGreaterEqual(values["context-switches/op"], 0.5)
            self.assertBetween(values["task-clock/op"], 1, values["ns/op"])
            self.assertEqual(notes(done), [])
        self.assertEqual(set(sources(done).values()), {"rusage"})

    def test_a_parallel_pause_is_left_out_of_the_faults_of_all_threads(self):
        done = run("-bench Parallel -cpu 3 -benchtime 60x -counters page-faults")
        lines = support.results(done.stdout)
        self.assertEqual(len(lines), 2)
        for line in lines:
            self.assertBetween(line.values["page-faults/op"], 16, 17)

    def test_a_parallel_pause_is_probed_with_the_clock_that_it_reads(self):
        flags = "-bench /pause=1 -cpu 2 -benchtime 2x -counter-source model -counters cycles"
        trace = ["strace", "-f", "-qq", "-e", "trace=clock_gettime", support.CPERF, "run"]
        calls = support.run(
            *trace, *flags.split(), support.build("counted.c"), env=support.TRACEABLE
        ).stderr
        self.assertGreater(calls.count("CLOCK_THREAD_CPU"), calls.count("CLOCK_PROCESS_CPU"))

    def test_threads_that_come_and_go_cost_no_second_pass(self):
        done = run("-bench Churn -benchtime 20000x -counters task-clock,minor-faults,major-faults")
        self.assertIn("task-clock/op", only_values(done))
        self.assertEqual(done.stderr.count("set up\n"), 1)

    def test_none_and_the_model_never_call_perf_event_open(self):
        def calls(flags):
            trace = self.dir / "trace"
            strace = ["strace", "-f", "-e", "trace=perf_event_open", "-o", trace, support.CPERF]
            words = f"run -bench Nops100 -benchtime 1x {flags}".split()
            support.run(*strace, *words, support.build("counted.c"), env=support.TRACEABLE)
            return trace.read_text().count("perf_event_open(")

        self.assertGreater(calls("-counters cycles"), 0)
        self.assertEqual(calls("-counters none"), 0)
        self.assertEqual(calls("-counters cycles -counter-source model"), 0)

    def test_a_misspelt_event_is_wrong_usage(self):
        done = run("-counters cycles,instrucions", status=2)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, '"instrucions".* did you mean instructions')


class PerfSyntax(support.Case):
    def setUp(self):
        if not sampling.perf_is_allowed():
            self.skipTest("perf_event_open is refused")

    def test_terms_and_groups_count_what_the_names_do(self):
        events = "software/config=2/,{software/config=5,name=minor/,cs},page-faults"
        values = only_values(run(f"-bench Faults -counters {events}"))
        self.assertBetween(values["software/config=2//op"], 16, 17)
        self.assertEqual(values["software/config=2//op"], values["page-faults/op"])
        self.assertEqual(values["minor/op"], values["page-faults/op"])

    def test_the_time_stamp_counter_follows_the_cpu_time(self):
        if not pathlib.Path("/sys/bus/event_source/devices/msr/events/tsc").exists():
            self.skipTest("this kernel has no msr/tsc/")
        done = run("-bench Imul1000 -benchtime 20000x -counters {msr/tsc/,task-clock}")
        if "perf_event_paranoid" in done.stderr:
            self.skipTest("the kernel may not be counted")
        values = only_values(done)
        self.assertBetween(values["msr/tsc//op"] / values["task-clock/op"], 0.5, 6)  # GHz
        self.assertRegex(cperf("events tsc").stdout, r"\nmsr/tsc/ +yes +pmu +msr/event=0x00/")

    def test_events_get_descriptors_past_the_soft_limit(self):
        events = ",".join(f"software/config=5,name=f{i}/" for i in range(32))
        words = ["run", "-bench", "Faults", "-benchtime", "2x", "-counters", f"{{{events}}}"]
        done = support.run(
            "prlimit", "--nofile=32:", support.CPERF, *words, support.build("counted.c")
        )
        self.assertBetween(only_values(done)["f31/op"], 16, 18)

    def test_a_bad_term_lists_the_good_ones(self):
        done = run("-counters software/cnfig=2/", status=2)
        self.assertRegex(done.stderr, 'no term or event "cnfig". Its terms are .*config1')


class WithPmu(support.Case):
    def setUp(self):
        done = run("-bench Nops100 -counters cycles -counter-source pmu", status=None)
        if done.returncode != 0:
            self.assertIn("-counter-source pmu: ", done.stderr)
            self.skipTest(done.stderr.strip().partition("-counter-source pmu: ")[2])

    def test_instructions_agree_with_the_source_and_with_the_tracer(self):
        flags = "-bench Nops|Paused$ -benchtime 200x -counters instructions -counter-source"
        counted, modelled = (support.by_name(run(f"{flags} {s}").stdout) for s in ("pmu", "model"))
        for name, body, slack in ("Nops100", 100, 1), ("Nops1100", 1100, 1), ("Paused", 100, 8):
            count = counted[name].values["instructions/op"]
            self.assertAlmostEqual(count, body + 2, delta=slack, msg=name)
            self.assertAlmostEqual(count, modelled[name].values["instructions/op"], delta=slack)

    def test_cycles_agree_with_a_known_latency(self):
        done = run("-bench Imul1000 -benchtime 2000x -count 5 -counters cycles")
        least = min(line.values["cycles/op"] for line in support.results(done.stdout))
        self.assertBetween(least, 2790, 3210)


class Events(support.Case):
    def test_rows_have_the_name_whether_it_opens_the_source_and_a_description(self):
        done = cperf("events ^(CYCLES|llc-loads|page-faults)$", refuse=errno.EPERM)
        self.assertEqual(
            [line.split(maxsplit=3) for line in done.stdout.splitlines()],
            [
                ["EVENT", "OPENS", "SOURCE", "DESCRIPTION"],
                ["cycles", "no", "clock", "Core clock cycles"],
                ["page-faults", "no", "rusage", "Page faults"],
                ["LLC-loads", "no", "none", "Last-level cache loads"],
            ],
        )
        self.assertIn("container", done.stderr)

    def test_a_cpus_own_events_are_listed_with_their_umasks(self):
        done = cperf("events", refuse=errno.ENOENT, env={"LIBPFM_FORCE_PMU": "skl"})
        self.assertRegex(done.stdout, r"\nMEM_LOAD_RETIRED:L3_MISS +no +none +Retired load")

    def test_a_bad_or_fruitless_regexp_is_an_error(self):
        self.assertIn('"("', cperf("events (", status=2).stderr)
        self.assertIn("did you mean cycles", cperf("events cycels", status=1).stderr)


class Doctor(support.Case):
    def test_it_fits_a_screen(self):
        lines = cperf("doctor").stdout.splitlines()
        self.assertBetween(len(lines), 20, 40)
        self.assertLessEqual(max(map(len, lines)), 100)

    def test_it_says_what_a_container_leaves(self):
        text = " ".join(cperf("doctor", refuse=errno.EPERM).stdout.split())
        self.assertRegex(text, "PMU no: the container's .* --cap-add PERFMON")
        self.assertIn("cycles clock as est-cycles/op", text)
        self.assertIn("instructions tracer as instructions/op", text)
        self.assertIn("page-faults rusage", text)
        self.assertRegex(text, "cpu-clock no: .* timer signal yes.* -cpuprofile uses it")

    def test_it_says_when_ptrace_is_denied(self):
        done = cperf("doctor", refuse=errno.ENOENT, ptrace=False)
        self.assertRegex(done.stdout, "instructions +no: .*ptrace is denied")
