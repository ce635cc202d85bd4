"""Counts from a real PMU driver. The guest's PMU has a cycle counter and six others."""

import guest
import support

RUN = "cperf run -benchtime 100x"
NOPS = f"{RUN} -bench Nops1100 /bin/counted"
LOOP = 2  # instructions that an iteration adds to its body
INSTRUCTIONS = ["instructions", "instructions:u", "r08", "r8", "INST_RETIRED", "INST_RETIRED:u"]
CYCLES = ["cycles", "cycles:u", "r11", "r0011", "CPU_CYCLES", "cpu-cycles"]
TWELVE = INSTRUCTIONS + CYCLES
SEVEN = ["cycles", *INSTRUCTIONS]


def values(done):
    return {name: result.values for name, result in support.by_name(done.stdout).items()}


class Counting(guest.Case):
    def assertCounts(self, counts, events, expected):
        for event in events:
            self.assertAlmostEqual(counts[f"{event}/op"], expected, delta=0.5, msg=event)

    @guest.runs("cperf run -benchtime 5ms -bench Nops /bin/counted")
    def test_instructions_are_exact(self, done):
        self.assertEqual(values(done)["Nops100"]["instructions/op"], 100 + LOOP)
        self.assertEqual(values(done)["Nops1100"]["instructions/op"], 1100 + LOOP)
        self.assertIn("# source instructions/op: pmu user\n", done.stdout)

    @guest.runs("cperf run -benchtime 1x -count 3 -bench 'Nops100|Paused$' /bin/counted")
    def test_a_single_iteration_has_none_of_the_harness(self, done):
        lines = support.results(done.stdout)
        self.assertEqual(len(lines), 6)
        for line in lines:
            self.assertIn(line.values["instructions/op"], range(100, 104), line.name)

    @guest.runs("cperf run -benchtime 10x -counters instructions,r08 -bench Paused /bin/counted")
    def test_paused_work_is_not_counted(self, done):
        self.assertCounts(values(done)["Paused"], ["instructions", "r08"], 100 + LOOP)
        self.assertCounts(values(done)["PausedOften"], ["instructions", "r08"], 1000 + LOOP)

    @guest.runs(
        f"{NOPS} -counters {','.join(TWELVE)} && {NOPS} -counters {','.join(reversed(TWELVE))}"
    )
    def test_twelve_events_count_exactly_in_any_order(self, done):
        lines = support.results(done.stdout)
        self.assertEqual(len(lines), 2)
        for line in lines:
            self.assertCounts(line.values, TWELVE, 1100 + LOOP)
            self.assertEqual(line.values["insn/cycle"], 1)

    @guest.runs(
        f"{NOPS} -counters 'inst_retired,armv8_pmuv3/event=0x11/u,cpu/event=8,name=own/,topdown'"
    )
    def test_events_are_spelt_by_the_drivers_sysfs_files(self, done):
        events = ["inst_retired", "armv8_pmuv3/event=0x11/u", "own"]
        self.assertCounts(values(done)["Nops1100"], events, 1100 + LOOP)
        self.assertIn("retiring-percent are left out: cperf knows the top-down", done.stderr)

    @guest.runs(f"{NOPS} -counters armv8_pmuv3/umask=1/", status=2)
    def test_a_bad_term_lists_the_drivers(self, done):
        self.assertRegex(done.stderr, 'no term or event "umask". Its terms are event, long,')

    @guest.runs(f"{NOPS} -counters 'r08,r008,r0008,{{r8,r00008,r000008,r0000008}}'")
    def test_a_group_in_braces_gets_a_pass_with_room_for_it(self, done):
        self.assertCounts(values(done)["Nops1100"], ["r08", "r8", "r0000008"], 1100 + LOOP)

    @guest.runs(f"holding 1 {NOPS} -counters 'r11,{{{','.join(SEVEN)}}}'")
    def test_a_group_in_braces_is_never_split(self, done):
        self.assertEqual(set(values(done)["Nops1100"]), {"ns/op", "B/op", "allocs/op", "r11/op"})
        self.assertIn("must be counted as one group", done.stderr)

    @guest.runs(f"holding 1 {NOPS} -counters {','.join(SEVEN)}")
    def test_a_group_that_opens_and_never_runs_is_regrouped(self, done):
        self.assertCounts(values(done)["Nops1100"], SEVEN, 1100 + LOOP)

    @guest.runs(f"holding 7 {NOPS} -counter-source pmu", status=1)
    def test_a_pmu_without_a_free_slot_is_absent(self, done):
        self.assertIn("no free counter", done.stderr)

    @guest.runs(f"{RUN} -counters {','.join(SEVEN)} /bin/crowding")
    def test_slots_lost_during_a_run_never_give_a_zero(self, done):
        counts = values(done)
        self.assertCounts(counts["Crowding/slots=3"], SEVEN, 1000 + LOOP)
        self.assertEqual(counts["Crowding/slots=3"]["insn/cycle"], 1)
        self.assertCounts(counts["Crowding/slots=6"], SEVEN, 1000 + LOOP)
        self.assertNotIn("insn/cycle", counts["Crowding/slots=6"])
        self.assertEqual(set(counts["Crowding/slots=7"]), {"ns/op", "B/op", "allocs/op"})
        self.assertIn("cycles/op is left out: the PMU did not count", done.stderr)

    @guest.runs("cperf run -benchtime 6x -cpu 3 -bench 'Thread|Parallel' /bin/counted")
    def test_other_threads_are_counted(self, done):
        counts = values(done)
        for name in "ThreadFromSetUp-3", "ThreadEachTime-3", "Parallel/pause=0-3":
            self.assertAlmostEqual(counts[name]["instructions/op"], 1_003_000, delta=2000, msg=name)
        self.assertNotIn("instructions/op", counts["Parallel/pause=1-3"])
        self.assertIn("pauses each thread apart", done.stderr)

    @guest.runs(f"{NOPS} -counters instructions,LLC-loads,branch-misses")
    def test_an_unsupported_event_is_left_out_with_its_reason(self, done):
        self.assertEqual(
            set(values(done)["Nops1100"]), {"ns/op", "B/op", "allocs/op", "instructions/op"}
        )
        self.assertIn("LLC-loads/op and branch-misses/op are left out: not supported", done.stderr)

    @guest.runs(
        "cperf run -benchtime 10x -bench Faults /bin/counted"
        " -counters instructions,instructions:k,instructions:uk"
    )
    def test_modifiers_part_user_space_from_the_kernel(self, done):
        counts = values(done)["FaultsAndSleeps"]
        user, kernel, both = (counts[f"instructions{scope}/op"] for scope in ("", ":k", ":uk"))
        self.assertLess(user, 500)
        self.assertGreater(kernel, 16 * 500)
        self.assertAlmostEqual(both, user + kernel, delta=both / 100)

    @guest.runs(
        "cperf run -benchtime 10x -bench 'Nops100|Faults' /bin/counted"
        " -counters instructions,cycles:k,page-faults,context-switches",
        user="user",
    )
    def test_a_user_at_paranoid_2_counts_user_space(self, done):
        counts = values(done)
        self.assertCounts(counts["Nops100"], ["instructions"], 100 + LOOP)
        self.assertEqual(counts["FaultsAndSleeps"]["page-faults/op"], 16)
        self.assertCounts(counts["FaultsAndSleeps"], ["context-switches"], 1)
        self.assertIn("# source context-switches/op: rusage", done.stdout)
        self.assertRegex(done.stderr, "cycles:k/op is left out: .*perf_event_paranoid=1")

    @guest.runs(f"{NOPS} -counters cycles,task-clock", user="user", paranoid=3)
    def test_a_user_at_paranoid_3_gets_stand_ins(self, done):
        counts = values(done)["Nops1100"]
        self.assertNotIn("cycles/op", counts)
        self.assertAlmostEqual(counts["est-cycles/op"], 1100, delta=77)
        self.assertAlmostEqual(counts["task-clock/op"], 1100, delta=77)
        self.assertIn("perf_event_paranoid is 3", done.stderr)

    @guest.runs("cperf events 'inst|^LLC-loads'")
    def test_events_tells_what_opens(self, done):
        self.assertRegex(done.stdout, r"\nINST_RETIRED +yes +pmu ")
        self.assertRegex(done.stdout, r"\nLLC-loads +no +none ")

    @guest.runs("holding 2 cperf doctor")
    def test_doctor_finds_the_free_slots(self, done):
        self.assertRegex(done.stdout, r"PMU +yes: .* room for 5 events")
        self.assertRegex(done.stdout, r"branch-misses +no: not supported")
        self.assertRegex(done.stdout, r"cycles +yes, and -cpuprofile uses it; .* up to :ppp")

    @guest.runs(
        "cperf run -benchtime 10x -bench Faults /bin/counted"
        " -counters page-faults,context-switches,instructions"
    )
    def test_software_events_share_a_group_with_hardware(self, done):
        self.assertCounts(values(done)["FaultsAndSleeps"], ["page-faults"], 16)
        self.assertCounts(values(done)["FaultsAndSleeps"], ["context-switches"], 1)
        self.assertIn("# source context-switches/op: software user+kernel", done.stdout)


class TwoCyclesAnInstruction(guest.Case):
    shift = 1

    @guest.runs(f"{NOPS} -counters instructions,cycles")
    def test_cycles_and_instructions_are_not_swapped(self, done):
        counts = values(done)["Nops1100"]
        self.assertAlmostEqual(counts["instructions/op"], 1100 + LOOP, delta=0.05)
        self.assertAlmostEqual(counts["cycles/op"], 2 * (1100 + LOOP), delta=0.1)
        self.assertEqual(counts["insn/cycle"], 0.5)
