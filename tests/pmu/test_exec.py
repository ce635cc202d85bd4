"""`cperf exec` on a real PMU driver."""

import guest
import support

# Each name counts instructions, and the PMU holds only six of them at once.
EVENTS = ["instructions", "instructions:u", "r08", "r8", "r008", "INST_RETIRED", "INST_RETIRED:u"]
LOOP = "awk 'BEGIN { for (i = 0; i < 5000; i++) n += i }'"


def instructions(done):
    return [line.values["instructions/op"] for line in support.results(done.stdout)]


class Exec(guest.Case):
    @guest.runs(
        f'cperf exec {LOOP}; cperf exec -ops 3 sh -c "{LOOP} & {LOOP}; {LOOP}; wait"', user="user"
    )
    def test_children_are_counted(self, done):
        alone, one_of_three = instructions(done)
        self.assertGreater(alone, 1e6)
        self.assertAlmostEqual(one_of_three / alone, 1, delta=0.05)
        self.assertIn("# source instructions/op: pmu user\n", done.stdout)

    @guest.runs(f"cperf exec -counters {','.join(EVENTS)} {LOOP}")
    def test_events_that_do_not_fit_get_a_run_of_their_own(self, done):
        (line,) = support.results(done.stdout)
        for event in EVENTS:
            self.assertAlmostEqual(
                line.values[f"{event}/op"] / instructions(done)[0], 1, delta=0.01
            )
