"""A regexp that PCRE2 gives up on is an error, wherever it is given."""

from support import Case, build, cperf

# It would match in the end, by its last alternative.
LIMITED = "(*LIMIT_MATCH=1)(?:(.+)+[!?]|.)"
GAVE_UP = "cannot tell whether the regexp .* match limit exceeded"


class GivingUp(Case):
    def test_a_filter_drops_no_result(self):
        name = "A" * 40
        path = self.write("a.txt", f"Benchmark{name} 1 5 ns/op\nBenchmarkB 1 5 ns/op\n")
        for sign in ("", "-"):
            done = cperf("compare", "-filter", sign + ".name:/^(?:(A+)+[!?]|.)/", path, status=1)
            self.assertRegex(done.stderr, GAVE_UP)
            self.assertIn(name, done.stderr)

    def test_no_benchmark_is_chosen_or_skipped(self):
        for flag in ("-bench", "-skip", "-list"):
            done = cperf("run", flag, LIMITED, build("sum.c"), status=2)
            self.assertRegex(done.stderr, GAVE_UP)

    def test_no_event_is_passed_over(self):
        self.assertRegex(cperf("events", r"(?:(.*)*(.*)*(.*)*[!?]|.)", status=1).stderr, GAVE_UP)
