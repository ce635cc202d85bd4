"""`cperf doctor -verify` passes here, and fails where counts or stacks are not the known ones."""

import re
import shutil

import sampling
import support

LOOPS = support.ROOT / "runner" / "probe" / "known_loops" / "main.c"


def verdicts(done):
    """Each row's verdict, by its loop and the event of its unit."""
    rows = [re.split(r"  +", line) for line in done.stdout.splitlines()[1:-2]]
    return {(row[0], re.sub(r"^(est|sim)-", "", row[1])): row[-1] for row in rows}


class Verify(support.Case):
    def test_this_machine_passes(self):
        done = support.cperf("doctor", "-verify")
        self.assertRegex(done.stdout, r"\nPASS: 1\d ok, 0 wrong")
        self.assertRegex(done.stdout, r"fixed CPU +instructions/op +tracer +5006 to 5008 +500")

    def test_loops_that_do_other_work_than_is_known_fail(self):
        source = LOOPS.read_text()
        for right, wrong in [
            ("nop; dec", "nop; nop; dec"),
            ("imul %0, %0;", "add %0, %0;"),
            ("branch(b, UINT64_C(1) << 63)", "branch(b, 1)"),
            ("load(b, COLD_LINES)", "load(b, WARM_LINES)"),
            ("cperf_opaque(25)", "cperf_opaque(150)"),
        ]:
            self.assertIn(right, source)
            source = source.replace(right, wrong)
        loops = support.build(self.write("loops.c", source), cc=f"gcc -O2 -g -I{support.ROOT}")
        for original, copy in (support.CPERF, "bin/cperf"), (loops, "libexec/cperf/known-loops"):
            shutil.copy(original, self.write(copy, ""))
        done = support.run(self.dir / "bin" / "cperf", "doctor", "-verify", status=1)
        found = verdicts(done)
        for row in [
            ("a counted loop", "instructions/op"),
            ("a chain of multiplications", "cycles/op"),
            ("1,000 random branches", "branch-misses/op"),
            ("100 random loads, uncached", "cache-misses/op"),
            ("its 3:1 split", "% of samples"),
        ]:
            self.assertEqual(found[row], "MISMATCH", done.stdout)
        self.assertEqual(found["1,000 steady branches", "branch-misses/op"], "ok")
        self.assertIn("\nFAIL: ", done.stdout)

    def test_what_cannot_be_measured_says_why(self):
        lead = [*sampling.without_perf(), *sampling.without_ptrace()]
        done = support.run(*lead, support.CPERF, "doctor", "-verify")
        found = verdicts(done)
        self.assertEqual(found["a counted loop", "instructions/op"], "not measured")
        self.assertEqual(found["a call tree, sampled", "% of stacks right"], "ok")
        self.assertIn("ptrace is denied", done.stderr)
