"""A full disk, a closed pipe, a killed worker and a damaged ELF file, under each subcommand."""

import contextlib
import itertools
import os
import pathlib
import struct
import subprocess

import servers
from support import CPERF, PROGRAMS, Case, build, cperf, wait_until

QUICK = ["-counters", "none", "-cpu", "1", "-benchtime", "3x"]
PAIRED = [*QUICK, "-count", "2"]


class Tidy(Case):
    """After each test no temporary file is left, and no process."""

    def setUp(self):
        super().setUp()
        self.binary = build("victim.c")
        self.tmp, self.out = self.dir / "tmp", self.dir / "out"
        self.tmp.mkdir()
        self.out.mkdir()
        self.env = {"TMPDIR": str(self.tmp)}

    def strays(self):
        found = []
        for path in pathlib.Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if f"TMPDIR={self.tmp}\0".encode() in path.read_bytes():
                    found.append(path.with_name("cmdline").read_text())
        return found

    def tearDown(self):
        wait_until(lambda: not self.strays())
        self.assertEqual((self.strays(), list(self.tmp.iterdir())), ([], []))

    def failure_of(self, *words, **env):
        done = cperf(*words, env=self.env | env, status=1)
        return done.stdout + done.stderr


class LostOutput(Tidy):
    def commands(self, url):
        results = self.write("results.txt", "BenchmarkA 1 5 ns/op\n")
        rust = self.write("rust.txt", "test a ... bench: 5 ns/iter (+/- 1)\n")
        profile = self.dir / "heap.pb.gz"
        cperf("run", *QUICK, "-memprofile", profile, "-memprofilerate", 1, self.binary)
        return [
            ["run", *QUICK, PROGRAMS / "victim.c"],
            ["run", "-list", ".", self.binary],
            ["ab", *PAIRED, self.binary, self.binary],
            ["ab", *PAIRED, "-format", "json", self.binary, self.binary],
            ["explain", profile, profile],
            ["explain", "-format", "json", profile, profile],
            ["compare", results],
            ["convert", "libtest", rust],
            ["exec", "-counters", "none", "--", "true"],
            ["http", "-n", "2", "-c", "1", url],
            ["events"],
            ["doctor"],
            ["help"],
            ["compare", "-help"],
            ["-version"],
        ]

    def test_every_command_says_why_it_cannot_print(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open("/dev/full", "w") as full, open(writer, "w") as pipe, servers.scripted() as site:
            sinks = [(full, "No space left"), (pipe, "Broken pipe")]
            for words, (sink, cause) in itertools.product(self.commands(site.url), sinks):
                with self.subTest(words=words, cause=cause):
                    done = subprocess.run(
                        [CPERF, *words],
                        stdout=sink,
                        stderr=subprocess.PIPE,
                        text=True,
                        env=os.environ | self.env,
                    )
                    self.assertEqual(done.returncode, 1)
                    self.assertIn(f"cannot write to standard output: {cause}", done.stderr)


class FullDisk(Tidy):
    def setUp(self):
        super().setUp()
        self.preload = build("full_disk.c", cc="gcc -O2 -shared -fPIC", harness=False)

    def assertKept(self, name, *words):
        """The command fails to write the file, and what was there stays."""
        path = self.write(f"out/{name}", "the last good one")
        before = sorted(self.out.iterdir())
        message = self.failure_of(*words, LD_PRELOAD=self.preload, FULL_DISK=self.out)
        self.assertIn(f"cannot write {path}: No space left on device", message)
        self.assertEqual(path.read_text(), "the last good one")
        self.assertEqual(sorted(self.out.iterdir()), before)

    def test_the_profiles_of_run(self):
        for flag in ("-cpuprofile", "-memprofile", "-countprofile"):
            with self.subTest(flag):
                self.assertKept("p", "run", *QUICK, flag, self.out / "p", self.binary)

    def test_the_results_of_ab(self):
        self.assertKept("old.txt", "ab", *PAIRED, "-save", self.out, self.binary, self.binary)

    def test_the_page_of_explain(self):
        profile = self.dir / "heap.pb.gz"
        cperf("run", *QUICK, "-memprofile", profile, "-memprofilerate", 1, self.binary)
        self.assertKept("p.html", "explain", "-html", self.out / "p.html", profile, profile)

    def test_the_profiles_of_exec_and_http(self):
        flags = ["-counters", "none", "-cpuprofile", self.out / "p"]
        if "perf_event" in cperf("exec", *flags, "--", "true", status=None).stderr:
            self.skipTest("perf_event_open is refused")
        self.assertKept("p", "exec", *flags, "--", "true")
        with servers.scripted() as site:
            self.assertKept("p", "http", *flags, "-n", 2, "-c", 1, "-pid", os.getpid(), site.url)

    def test_counting_needs_no_room_in_the_temporary_directory(self):
        full = {"LD_PRELOAD": self.preload, "FULL_DISK": self.tmp}
        cperf("run", *QUICK, "-countprofile", self.out / "p", self.binary, env=self.env | full)
        self.assertGreater((self.out / "p").stat().st_size, 100)

    def test_a_temporary_directory_that_cannot_be_written_is_named(self):
        missing = self.dir / "missing"
        message = self.failure_of("run", *QUICK, PROGRAMS / "victim.c", TMPDIR=missing)
        self.assertIn(f"cannot make a temporary directory in {missing} (set TMPDIR)", message)


class KilledWorker(Tidy):
    def kill(self, number, *words):
        tally = self.write("tally", "")
        done = cperf(*words, env=self.env | {"TALLY": tally, "KILLED_AT": number}, status=None)
        self.assertGreaterEqual(tally.stat().st_size, number)
        self.assertIn("SIGKILL", done.stdout + done.stderr)
        return done.returncode

    def test_in_the_timed_pass(self):
        for words in (
            ["run", *QUICK],
            ["ab", *PAIRED, self.binary],
            ["explain", *PAIRED, self.binary],
        ):
            with self.subTest(words[0]):
                self.assertEqual(self.kill(1, *words, self.binary), 1)

    def test_in_a_later_pair(self):
        self.assertEqual(self.kill(4, "ab", *PAIRED, self.binary, self.binary), 1)

    def test_in_a_pass_of_its_own(self):
        profile = self.out / "p"
        for flags in (["-memprofile", profile], ["-memstats"], ["-countprofile", profile]):
            with self.subTest(flags[0]):
                self.assertEqual(self.kill(2, "run", *QUICK, *flags, self.binary), 1)

    def test_in_a_pass_of_explain_costs_only_that_evidence(self):
        self.assertEqual(self.kill(5, "explain", *PAIRED, self.binary, self.binary), 0)

    def test_a_command_of_exec(self):
        script = "sleep 600 & kill -KILL $$"
        message = self.failure_of("exec", "-counters", "none", "--", "sh", "-c", script)
        self.assertIn("killed by SIGKILL", message)


class DamagedElf(Tidy):
    def damage(self, data):
        path = self.write("damaged", data)
        path.chmod(0o755)
        return path

    def test_a_program_that_cannot_run_is_named(self):
        whole = self.binary.read_bytes()
        other_machine = whole[:18] + struct.pack("<H", 0x7777) + whole[20:]
        for data in (whole[:0], whole[:40], whole[:5000], other_machine):
            path = self.damage(data)
            for words in (["run"], ["ab", self.binary], ["explain", self.binary], ["exec", "--"]):
                with self.subTest(size=len(data), command=words[0]):
                    message = self.failure_of(words[0], "-counters", "none", *words[1:], path)
                    self.assertRegex(message, "damaged.*: .*(Exec format error|SIGSEGV|SIGBUS)")

    def test_a_program_with_ruined_sections_is_still_measured(self):
        whole = self.binary.read_bytes()
        (sections_at,) = struct.unpack_from("<Q", whole, 0x28)
        path = self.damage(whole[:sections_at].ljust(len(whole), b"\xfe"))
        profiles = ["-cpuprofile", self.out / "cpu", "-countprofile", self.out / "count"]
        self.assertIn("BenchmarkVictim", cperf("run", *QUICK, *profiles, path, env=self.env).stdout)

    def test_the_binary_of_a_saved_profile_is_named(self):
        whole, profile = self.binary.read_bytes(), self.dir / "cpu.pb.gz"
        cperf("run", *QUICK, "-benchtime", "100ms", "-cpuprofile", profile, self.damage(whole))
        for data in (whole[:40], whole[:5000], b"\x7fELF" + b"\xff" * 5000):
            self.damage(data)
            message = self.failure_of("explain", "-html", self.out / "p.html", profile, profile)
            self.assertRegex(message, "damaged is (cut short|not .*ELF)")
