"""Whole commands as the sides of `ab` and `explain`, and the flags that `exec` shares with them."""

import itertools
import json
import os
import re
import shlex

from support import Case, build, by_name, cperf, results

QUICK = ["-counters", "none", "-count", 3, "-benchtime", "1x"]


def sh(script):
    return shlex.join(["sh", "-c", script])


class Commands(Case):
    def ab(self, old, new, *words, **options):
        return cperf("ab", *QUICK, "-cmd", old, "-cmd", new, *words, cwd=self.dir, **options)

    def ab_json(self, *words, **options):
        return json.loads(self.ab(*words, "-format", "json", **options).stdout)["benchmarks"]

    def exec(self, *words, **options):
        return cperf("exec", "-counters", "none", *words, cwd=self.dir, **options)

    def log(self):
        return (self.dir / "log").read_text().splitlines()


class TwoCommands(Commands):
    def test_they_get_intervals_peak_rss_counts_and_a_gate(self):
        work = build("exec_work.c", harness=False)
        old, new = f"{work} loop 100000", f"{work} touch 40 loop 300000"
        words = ["-counters", "instructions", "-fail-above", "peak-RSS-bytes=50%"]
        (found,) = self.ab_json(old, new, *words, "-count", 24, status=3)
        self.assertEqual((found["name"], found["old"]), ("BenchmarkExec/exec_work", old))
        rss, time = found["units"]["peak-RSS-bytes"], found["units"]["ns/op"]
        self.assertBetween(rss["new"] - rss["old"], 39 << 20, 42 << 20)
        self.assertLess(time["low"], time["high"])
        self.assertGreater(found["units"]["instructions/op"]["change"], 0.2)

    def test_runs_alternate_in_an_order_that_varies(self):
        self.ab(sh("echo a >>log"), sh("echo b >>log"), "-count", 40)
        rounds = list(zip(*[iter(self.log()[-80:])] * 2, strict=True))
        self.assertEqual(set(rounds), {("a", "b"), ("b", "a")})
        self.assertTrue(any(x == y for x, y in itertools.pairwise(rounds)))

    def test_a_note_says_when_the_outputs_differ(self):
        notes = lambda *sides: self.ab_json(*sides)[0]["notes"]  # noqa: E731
        self.assertEqual(notes("echo abc", "printf 'abc\\n'"), [])
        self.assertRegex(notes("echo abc", "echo abd")[0], "outputs differ")
        self.assertRegex(notes("seq 100000", "true")[0], "differ: old printed 588895 bytes")

    def test_their_output_stays_out_of_the_report_unless_they_fail(self):
        noisy = sh("echo OU''T; echo ER''R >&2")
        done = self.ab(noisy, noisy)
        self.assertNotRegex(done.stdout + done.stderr, "OUT|ERR")
        done = self.ab("true", sh("echo WH''Y >&2; exit 7"), status=1)
        self.assertIn("failed in new: sh: exited with status 7\n  WHY", done.stdout)

    def test_one_that_fails_more_often_does_not_pass_as_faster(self):
        words = ["sleep 0.03", "false", "-ignore-failure", "-count", 8]
        done = self.ab(*words, "-fail-above", "ns/op=5%", status=3)
        self.assertIn("failures/op went from 0", done.stderr)
        self.assertIn("0% of old's ops fail, and 100% of new's", done.stderr)
        self.assertNotIn("better", done.stdout)
        self.assertRegex(self.ab(*words, "-format", "markdown").stdout, r"^\*\*1 worse\*\*")

    def test_both_read_a_pipe_from_its_start(self):
        self.ab(sh("cat >>log"), sh("cat >>log"), "-stdin", "-", input="line\n")
        self.assertEqual(set(self.log()), {"line"})
        self.assertGreaterEqual(len(self.log()), 8)

    def test_warmup_adds_that_many_runs(self):
        runs = []
        for warmup in (1, 6):
            self.write("log", "")
            self.ab(sh("echo >>log; sleep 0.01"), "true", "-warmup", warmup)
            runs.append(len(self.log()))
        self.assertEqual(runs[1] - runs[0], 5)

    def test_the_values_of_a_parameter_can_be_the_sides(self):
        words = ["-cmd", "seq {n}", "-param", "n=1,2", "-col", "/n", "-format", "json"]
        (found,) = json.loads(cperf("ab", *QUICK, *words).stdout)["benchmarks"]
        self.assertEqual((found["old"], found["new"]), ("n=1", "n=2"))

    def test_each_side_finds_the_program_on_its_own_path(self):
        for side in ("old", "new"):
            self.write(f"{side}/tool", f"#!/bin/sh\necho {side} >>log\n").chmod(0o755)
        words = ["-old-env", "PATH=old", "-new-env", "PATH=new"]
        cperf("ab", *QUICK, "-cmd", "tool", *words, cwd=self.dir)
        self.assertEqual(set(self.log()), {"old", "new"})

    def test_a_run_that_never_sleeps_takes_its_cpu_time_and_one_sleep_counts(self):
        if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (5, 16):
            self.skipTest("this kernel does not say whether a zombie has left its CPU")
        self.ab("true", "sleep 0.2", "-count", 6, "-save", "d")
        old, new = (results((self.dir / f"d/{side}.txt").read_text()) for side in ("old", "new"))
        self.assertIn(100, [line.values["cpu-percent"] for line in old])
        self.assertLess(max(line.values["cpu-percent"] for line in new), 100)

    def test_secrets_are_masked(self):
        words = ["-prepare", ": --token=s3cr3tone; false", "-param", "password=s3cr3ttwo"]
        for more, status in ((words[2:], 0), (words, 1)):
            done = self.ab(
                "echo --token s3cr3t {password}", "true", *more, "-save", "d", status=status
            )
            self.assertNotIn(
                "s3cr3t", done.stdout + done.stderr + (self.dir / "d/old.txt").read_text()
            )
            self.assertIn("[hidden-", done.stdout)

    def test_wrong_usage_names_the_cause(self):
        for words, cause in [
            (["-cmd", "true"], "name two sides"),
            (["-cmd", "true"] * 3, "name two sides"),
            (["-cmd", "ls | wc", "-cmd", "true"], "without a shell"),
            (["-cmd", "gzip", "big", "-cmd", "true"], "quote each command whole"),
            (["-cmd", "", "-cmd", "true"], "-cmd is empty"),
            (["-cmd", "true", "-cmd", "true", "-param", "n=1"], "write {n}"),
            (["-cmd", "seq {n}", "-cmd", "true", "-param", "n"], "NAME=VALUE"),
            (["-cmd", "seq {n}", "-cmd", "true", "-param", "n=1,1"], "twice"),
            (["-prepare", "true", "a", "b"], "are for -cmd"),
            (["-cmd", "LC_ALL=C sort", "-cmd", "sort"], "start it with env"),
            (["-prepare", ": a", "-cmd", "a", "-prepare", ": b", "-cmd", "b"], "given already"),
            (["-stdin", "a", "-cmd", "a", "-stdin", "b", "-cmd", "b"], "given already"),
        ]:
            self.assertIn(cause, cperf("ab", *words, status=2).stderr)


class Prepare(Commands):
    def test_it_comes_before_every_run_and_is_not_counted(self):
        work = build("exec_work.c", harness=False)
        prepare = ["-prepare", f"{work} loop 5000000; echo prepare >>log"]
        command = ["sh", "-c", "echo run >>log"]
        words = ["-counters", "instructions", "-cpuprofile", "p.pb.gz", "-warmup", 1, "-timeline"]
        (line,) = results(self.exec(*prepare, *words, "--", *command).stdout)
        self.assertLess(line.values["instructions/op"], 5000000)
        cperf("explain", *QUICK, *prepare, *["-cmd", shlex.join(command)] * 2, cwd=self.dir)
        self.assertEqual(self.log(), ["prepare", "run"] * (len(self.log()) // 2))

    def test_its_failure_stops_that_benchmark_with_its_output(self):
        words = ["-param", "n=1,2", "-prepare", "test {n} = 2 || { echo no room; exit 5; }"]
        done = self.exec(*words, "--", "true", status=1)
        self.assertRegex(done.stdout, r"FAIL: BenchmarkExec/true/n=1.*\n.*status 5\n\s+no room")
        self.assertEqual(len(results(done.stdout)), 1)
        first, second = self.ab_json("true", "true", *words, "-ignore-failure", status=1)
        self.assertEqual((first["status"], second["status"]), ("failed", "compared"))
        self.assertRegex(first["error"], "-prepare failed.*status 5\nno room")

    def test_it_may_make_the_input(self):
        words = ["-param", "n=1,2", "-prepare", "seq {n} >t; mv t in{n}", "-stdin", "in{n}"]
        self.exec(*words, "--", "sh", "-c", "cat >>log")
        self.assertEqual(self.log(), ["1", "1", "2"])


class Parameters(Commands):
    def test_several_multiply(self):
        words = ["-param", "a=1, 2", "-param", "b=x,y,z", "-name", "Scan", "-count", 2]
        done = self.exec(*words, "--", "sh", "-c", "echo {a}{b}{c} >>log")
        pairs = list(itertools.product("12", "xyz"))
        names = [name.split("-")[0] for name in by_name(done.stdout)]
        self.assertEqual(names, [f"Scan/a={a}/b={b}" for a, b in pairs])
        self.assertEqual(self.log(), [f"{a}{b}{{c}}" for a, b in pairs for _ in range(2)])

    def test_a_value_stays_one_piece_of_text(self):
        value = 'it\'s $(a), "b"; c/d'
        prepare = """printf '%s\\n' {v} '{v}' "{v}" >>log"""
        script = sh('printf "%s\\n" "$0" >>log') + " {v}"
        self.ab(script, script, "-param", "v=" + value.replace(",", "\\,"), "-prepare", prepare)
        self.assertEqual(set(self.log()), {value})

    def test_an_empty_value_is_no_argument(self):
        self.exec("-param", "flag=,-v", "--", "sh", "-c", "echo $# >>log", "sh", "{flag}")
        self.assertEqual(self.log(), ["0", "1"])

    def test_too_many_combinations_are_refused(self):
        words = [w for name in "abcde" for w in ("-param", f"{name}=0,1,2,3,4,5,6,7,8,9")]
        self.assertIn("more than 10000", self.exec(*words, "--", "true", status=2).stderr)


class Failures(Commands):
    def test_ignored_ones_are_counted(self):
        script = "echo >>log; test $(wc -l <log) = 2"
        done = self.exec("-ignore-failure", "-count", 3, "--", "sh", "-c", script)
        self.assertEqual([line.values["failures/op"] for line in results(done.stdout)], [1, 0, 1])

    def test_a_missing_program_is_not_ignored(self):
        self.exec("-ignore-failure", "--", "./missing", status=1)

    def test_grep_does_its_whole_work_when_its_output_is_discarded(self):
        self.write("in", "match\n" * 100000)
        words = ["-quiet", "-counters", "instructions", "--", "grep", "-n", "match", "in"]
        self.assertGreater(results(self.exec(*words).stdout)[0].values["instructions/op"], 10**7)
