"""`cperf ab` on benchmarks whose ops differ: a growing state, rare costs, and slow ops."""

import json

from support import Case, build, cperf


def gate(limits, source, change, *flags, status=3, env=None):
    cc = "g++ -O2" if source.endswith(".cc") else "gcc -O2 -falign-loops=64"
    sides = [build(f"verdicts/{source}", cc=f"{cc} {flag}") for flag in ("", change)]
    done = cperf(
        "ab", "-format", "json", "-fail-above", limits, *flags, *sides, status=status, env=env
    )
    [found] = json.loads(done.stdout)["benchmarks"]
    return found


class Horizon(Case):
    def test_twice_the_work_on_a_growing_array_is_twice_the_work(self):
        flags = ["-count", 12, "-benchtime", "20ms"]
        units = gate("instructions/op=0.5%", "growing_state.c", "-DPASSES=2", *flags)["units"]
        self.assertBetween(units["instructions/op"]["change"], 0.97, 1.03)
        self.assertBetween(units["ns/op"]["change"], 0.6, 1.5)

    def test_larger_hash_nodes_fail_a_gate_on_bytes(self):
        found = gate(
            "B/op=5%,allocs/op=0", "hash_insert.cc", "-DPAD=3", "-benchtime", "20ms", "-count", 12
        )
        self.assertBetween(found["units"]["B/op"]["change"], 0.14, 0.35)

    def test_a_flush_that_no_short_pair_meets_is_found(self):
        flags = ["-count", 5, "-bench", "/=3000000$"]
        found = gate("ns/op=2%", "rare_flush.c", "-DFLUSH=1", *flags)
        self.assertBetween(found["units"]["ns/op"]["change"], 0.3, 0.75)
        self.assertEqual((found["pairs"], found["same_code"]), (5, False))
        self.assertGreaterEqual(found["consecutive_ops"], 3000000)

    def test_a_flush_on_a_timer_that_is_seldom_looked_at_does_not_count_double(self):
        env = {"CLOCK": self.write("clock", bytes(8))}
        found = gate("B/op=0", "timer_flush.c", "-DFLUSH=1", "-count", 2, status=0, env=env)
        self.assertIn("one after the other", str(found["notes"]))
        self.assertBetween(found["units"]["flushes/period"]["new"], 0.6, 1)

    def test_a_frequent_flush_fails_a_gate_on_instructions(self):
        flags = ["-count", 4, "-benchtime", "30ms", "-bench", "/=10000$"]
        found = gate("instructions/op=0.5%", "rare_flush.c", "-DFLUSH=1", *flags)
        self.assertBetween(found["units"]["instructions/op"]["change"], 0.4, 0.7)

    def test_a_slow_op_is_warmed_up_for_in_the_first_pair_only(self):
        log, binary = self.dir / "ops", build("sides.c")
        cperf("ab", "-count", 4, "-bench", "Sleeps", binary, binary, env={"OPS_LOG": log})
        self.assertEqual(len(log.read_text()), 2 * (4 + 1))
