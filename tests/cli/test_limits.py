"""The limits of docs/limits.md: an input at each is taken, and one past it is refused."""

import json
import os

from fuzz_seeds import message
from support import Case, cperf

RESULT = "BenchmarkA 1 1 ns/op\n"


class Limits(Case):
    def assertLimit(self, limit, command_for, cause):
        cperf(*command_for(limit))
        done = cperf(*command_for(limit + 1), status=None)
        self.assertIn(done.returncode, (1, 2))
        self.assertIn(cause, done.stderr)

    def compare(self, text, *flags):
        return ["compare", *flags, self.write("results", text)]

    def test_keys_units_and_columns_of_results(self):
        for line, flags in [
            ("key{}: a\n" + RESULT, []),
            ("BenchmarkA 1 1 unit{}\n", []),
            ("BenchmarkA/n={} 1 1 ns/op\n", ["-col", "/n"]),
        ]:
            with self.subTest(line):
                self.assertLimit(
                    1000,
                    lambda count, line=line, flags=flags: self.compare(
                        "".join(map(line.format, range(count))), *flags
                    ),
                    "limit of 1000",
                )

    def test_nesting_of_a_filter_and_of_a_regexp(self):
        def nested(template, inner):
            return lambda depth: self.compare(
                RESULT, "-filter", template.format("(" * depth + inner + ")" * depth)
            )

        self.assertLimit(100, nested("{}", "*"), "limit of 100")
        self.assertLimit(250, nested(".name:/{}/", "A"), "too deeply nested")

    def test_nesting_of_json(self):
        def command_for(depth):
            rows = json.dumps([{"name": "a", "iterations": 1, "real_time": 1, "time_unit": "ns"}])
            inner = "[" * (depth - 1) + "]" * (depth - 1)
            return ["convert", "gbench", self.write("a", f'{{"x": {inner}, "benchmarks": {rows}}}')]

        self.assertLimit(2048, command_for, "maximum parsing depth")

    def test_depth_of_a_profiles_stack(self):
        def command_for(depth):
            sample = message((1, b"\1" * depth), (2, 1))
            fields = [(1, message((1, 1))), (2, sample), (4, message((1, 1))), (6, ""), (6, "cpu")]
            return ["explain", *[self.write("deep.pb", message(*fields))] * 2]

        self.assertLimit(65536, command_for, "limit of 65536 frames")

    def test_size_of_a_file(self):
        path = self.write("huge.pb", "")
        os.truncate(path, (2 << 30) + 1)
        self.assertIn("limit of 2 GiB", cperf("compare", path, status=1).stderr)
        for words in (["convert", "gbench"], ["convert", "libtest"], ["explain", path]):
            self.assertIn("limit of 256 MiB", cperf(*words, path, status=1).stderr)
