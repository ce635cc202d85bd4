"""`cperf http`, against servers that each test starts on loopback."""

import collections
import os
import re
import signal
import subprocess
import threading
import time

import servers
from pprof_file import Profile
from sampling import without_perf
from support import CPERF, TRACEABLE, Case, build, cperf, results, run


def load(*words, **options):
    done = cperf("http", *words, timeout=60, **options)
    done.lines = results(done.stdout)
    done.values = done.lines[0].values if done.lines else None
    return done


class Counts(Case):
    def test_requests_and_statuses_equal_the_servers_log(self):
        with servers.scripted(lambda number: [200, 200, 302, 404, 503][number % 5]) as server:
            done = load("-n", 103, "-c", 7, server.url)
        logged = collections.Counter(seen.status for seen in server.log)
        self.assertEqual((len(server.log), done.lines[0].iterations), (103, 103))
        for status, count in logged.items():
            self.assertEqual(done.values[f"status-{status}"], count)
            self.assertIn(f"[{status}] {count} responses", done.stderr)
        self.assertAlmostEqual(done.values["failures/op"], 40 / 103, places=5)
        self.assertEqual(done.values["body-B/op"], 5)
        self.assertIn("Total data:   515 bytes", done.stderr)
        self.assertEqual(sum(map(int, re.findall(r"\[ *(\d+)\] \|", done.stderr))), 103)

    def test_failed_requests_get_a_warning_and_a_clean_run_still_has_the_unit(self):
        with servers.scripted(lambda number: 500 if number % 10 else 200) as server:
            failing = load("-n", 40, "-c", 4, server.url)
        self.assertIn("Warning: 36 of 40 requests failed", failing.stderr)
        self.assertEqual(failing.values["failures/op"], 0.9)
        with servers.scripted() as server:
            clean = load("-n", 40, "-c", 4, server.url)
        self.assertNotIn("Warning", clean.stderr)
        self.assertEqual(clean.values["failures/op"], 0)

    def test_a_duration_waits_for_the_requests_under_way(self):
        with servers.scripted(lambda _: time.sleep(0.03) or 200) as server:
            done = load("-z", "200ms", "-n", 1, "-c", 4, server.url)
        self.assertEqual(done.values["status-200"], server.arrived)
        self.assertGreaterEqual(done.values["min-ns"], 30e6)
        self.assertIn("-n is ignored", done.stderr)

    def test_each_count_gives_a_line_and_standard_output_is_only_benchfmt(self):
        with servers.scripted() as server:
            url = server.url.replace("//", "//user:secret@")
            done = load("-n", 3, "-count", 3, "-name", "Home page", url)
        self.assertEqual([line.iterations for line in done.lines], [3, 3, 3])
        self.assertEqual(len(server.log), 9)
        self.assertEqual(done.stdout.count("goos:"), 1)
        self.assertNotIn("secret", done.stdout + done.stderr)
        for line in done.stdout.splitlines():
            self.assertRegex(line, r"^(goos: |goarch: |cpu: |# |BenchmarkHome_page(-\d+)?\t)")

    def test_connections_are_kept_alive_unless_told_otherwise(self):
        with servers.scripted() as server:
            done = load("-n", 20, "-c", 2, server.url)
            self.assertLessEqual(len({seen.client_port for seen in server.log}), 2)
            self.assertRegex(done.stderr, r"Connections:  [12]\n")
            done = load("-n", 20, "-c", 2, "-disable-keepalive", server.url)
            self.assertIn("Connections:  20\n", done.stderr)
            self.assertEqual(server.log[-1].headers["Connection"], "close")

    def test_c_requests_are_under_way_at_once(self):
        together = threading.Barrier(12, timeout=15)
        with servers.scripted(lambda _: together.wait() * 0 + 200) as server:
            done = load("-n", 24, "-c", 12, server.url)
        self.assertEqual(done.values["status-200"], 24)
        self.assertEqual(len({seen.client_port for seen in server.log}), 12)

    def test_a_request_that_is_sent_again_is_told_of(self):
        with servers.scripted(lambda number: b"" if number == 1 else 200) as server:
            done = load("-n", 3, "-c", 1, server.url)
        self.assertEqual((len(server.log), done.values["status-200"]), (4, 3))
        self.assertIn("Sent again:   1", done.stderr)

    def epoll_calls(self, *words):
        trace = self.dir / "trace"
        strace = ["strace", "-f", "-e", "trace=/^epoll_", "-o", trace]
        run(*strace, CPERF, "http", *words, env=TRACEABLE, timeout=60)
        return collections.Counter(re.findall(r"epoll_p?(\w+)\(", trace.read_text()))

    def test_a_kept_connection_is_not_registered_again_for_each_request(self):
        with servers.scripted() as server:
            self.assertLess(self.epoll_calls("-n", 100, "-c", 1, server.url)["ctl"], 10)

    def test_a_connection_that_is_closed_while_idle_does_not_keep_the_loop_awake(self):
        answer = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
        with servers.scripted(lambda _: answer) as server:
            calls = self.epoll_calls("-n", 3, "-c", 1, "-rate", 10, server.url)
        self.assertEqual(len(server.log), 3)
        self.assertIn(calls["wait"], range(3, 200))


class Requests(Case):
    def send(self, *words, path="", **options):
        with servers.scripted() as server:
            load("-n", 2, "-c", 1, *words, server.url + path, **options)
        self.assertEqual(len(server.log), 2)
        return server.log[-1]

    def test_method_headers_and_body_arrive_as_typed(self):
        headers = [
            "-H",
            "X-A: 1: 2",
            "-H",
            "X-Empty:",
            "-H",
            "Host: shop",
            "-H",
            "content-type:a/b",
        ]
        seen = self.send("-m", "put", "-d", "@a=1&b", *headers, path="a/../b?q=%20")
        self.assertEqual((seen.method, seen.path, seen.body), ("PUT", "/a/../b?q=%20", b"@a=1&b"))
        for name, value in {
            "X-A": "1: 2",
            "X-Empty": "",
            "Host": "shop",
            "Content-Type": "a/b",
        }.items():
            self.assertEqual(seen.headers.get_all(name), [value])

    def test_a_file_is_sent_byte_for_byte_and_without_waiting_for_leave(self):
        body = b"\xef\xbb\xbf\r\n" + bytes(range(256)) * 8192
        seen = self.send("-m", "POST", "-T", "a/b", "-D", self.write("my body", body))
        self.assertTrue(seen.body == body)
        self.assertEqual((seen.headers["Expect"], seen.headers["Content-Type"]), (None, "a/b"))

    def test_head_expects_no_body_and_an_empty_post_has_a_length(self):
        self.assertEqual(self.send("-m", "HEAD").method, "HEAD")
        self.assertEqual(self.send("-m", "POST").headers["Content-Length"], "0")

    def test_proxy_variables_are_ignored(self):
        with servers.scripted() as proxy:
            names = ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]
            self.send(env={**dict.fromkeys(names, proxy.url), "no_proxy": "", "NO_PROXY": ""})
        self.assertEqual(proxy.log, [])

    def test_wrong_usage_sends_nothing(self):
        with servers.scripted() as server:
            url = server.url
            for words, message in [
                ([], "expected one URL"),
                ([url, url], "expected one URL"),
                ([url.removeprefix("http://")], "must start with http://"),
                ([self.write("page", "").as_uri()], "must start with http://"),
                ([url + "a b"], "bad URL"),
                (["-c", 0, url], "at least 1"),
                (["-z", 5, url], "with its unit"),
                (["-rate", 0, url], "requests a second"),
                (["-H", "no colon", url], "Name: value"),
                (["-H", "A: 1\r\nB: 2", url], "on one line"),
                (["-m", "GET /", url], "expected a method"),
                (["-d", "x", "-D", "y", url], "use one of them"),
                (["-D", self.dir / "absent", url], "No such file"),
                (["-counters", "task-clock", url], "name it with -pid"),
                (["-cpuprofile", self.dir / "cpu", url], "name it with -pid"),
            ]:
                with self.subTest(words):
                    self.assertIn(message, load(*words, status=2).stderr)
        self.assertEqual(server.log, [])

    def test_only_this_command_loads_libcurl(self):
        self.assertNotIn("libcurl", run("ldd", CPERF).stdout)


class Failures(Case):
    def test_refused_connections_are_counted(self):
        with servers.refusing() as url:
            done = load("-n", 9, "-c", 2, url, status=1)
            self.assertRegex(done.stderr, r"\[9\] .*Connection refused")
            self.assertEqual(done.lines, [])
            self.assertIn("no request succeeded", load("-z", "50ms", url, status=1).stderr)

    def test_timeouts_are_counted(self):
        over = threading.Event()
        with servers.scripted(lambda _: over.wait(30) and 200) as server:
            done = load("-n", 4, "-c", 2, "-t", 0.05, server.url, status=1)
            over.set()
        self.assertRegex(done.stderr, r"\[4\] Timeout")

    def test_errors_are_told_apart_and_successes_still_reported(self):
        answers = [200, b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort", b"hello there\n", b""]
        with servers.scripted(answers.__getitem__) as server:
            done = load("-n", 4, "-c", 1, server.url)
        counts = [done.values[unit] for unit in ("status-200", "errors-closed", "errors-other")]
        self.assertEqual(counts, [1, 2, 1])
        self.assertEqual(done.values["failures/op"], 0.75)
        self.assertIn("[1] The answer is not HTTP", done.stderr)
        self.assertIn("not in the latencies", done.stderr)

    def test_nothing_but_error_statuses_is_a_failure(self):
        with servers.scripted(lambda _: 500) as server:
            done = load("-n", 5, server.url, status=1)
        self.assertIn("[500] 5 responses", done.stderr)
        self.assertEqual(done.lines, [])

    def test_an_interrupt_shows_the_summary_so_far(self):
        begun = threading.Event()
        with servers.scripted(lambda number: (number > 2 and begun.set()) or 200) as server:
            words = [CPERF, "http", "-z", "30s", "-c", "1", server.url]
            with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as client:
                begun.wait(30)
                client.terminate()
                out, err = client.communicate()
        self.assertEqual((client.returncode, results(out.decode())), (-signal.SIGTERM, []))
        self.assertIn(b"[200]", err)


class Rate(Case):
    def test_a_stall_shows_in_the_corrected_p99_and_not_in_the_raw_one(self):
        with servers.scripted(lambda number: time.sleep(number == 20) or 200) as server:
            done = load("-rate", 200, "-n", 400, "-c", 1, server.url)
        self.assertGreater(done.values["p99-ns"], 0.95e9)
        self.assertLess(done.values["raw-p99-ns"], done.values["p99-ns"])
        self.assertLess(done.values["raw-p99-ns"], done.values["raw-max-ns"])
        self.assertGreater(done.values["raw-max-ns"], 1e9)
        self.assertRegex(done.stderr, r"99% in +[\d.]+ secs corrected, [\d.]+ secs raw")
        self.assertIn("# latency: corrected", done.stdout)

    def test_the_rate_is_a_total_over_the_connections(self):
        with servers.scripted() as server:
            done = load("-rate", 100, "-z", "300ms", "-c", 40, server.url)
        self.assertEqual(done.lines[0].iterations, len(server.log))
        self.assertEqual(len(server.log) + done.values.get("unsent", 0), 30)
        self.assertLessEqual(done.values["req/s"], 100)

    def test_a_short_run_does_not_claim_more_than_its_rate(self):
        with servers.scripted() as server:
            done = load("-rate", 5, "-n", 2, server.url)
        self.assertLessEqual(done.values["req/s"], 5)

    def test_a_rate_beyond_the_server_ends_and_says_what_was_never_sent(self):
        with servers.scripted(lambda _: time.sleep(0.05) or 200) as server:
            done = load("-rate", 10000, "-z", "100ms", "-c", 1, server.url)
        self.assertEqual(done.values["unsent"], 1000 - len(server.log))
        self.assertIn("too far behind -rate", done.stderr)


def server_build(level):
    return build("http_server.c", cc=f"gcc {level} -g", harness=False)


def cpu_ns(pid):
    with open(f"/proc/{pid}/stat") as stat:
        user, system = stat.read().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) * 1e9 / os.sysconf("SC_CLK_TCK")


class Server(Case):
    def test_cpu_time_and_counters_are_those_of_this_run_alone(self):
        with servers.program(server_build("-O0")) as server:
            load("-n", 1000, "-c", 4, server.url)
            before = cpu_ns(server.pid)
            done = load(
                "-n", 2000, "-c", 4, "-pid", server.pid, "-counters", "task-clock", server.url
            )
            spent = cpu_ns(server.pid) - before
        self.assertAlmostEqual(done.values["server-cpu-ns/op"] * 2000, spent, delta=30e6)
        self.assertBetween(done.values["server-peak-RSS-bytes"], 1 << 19, 1 << 24)
        if "server-task-clock/op" not in done.values:
            self.skipTest(f"no task-clock here: {done.stderr.splitlines()[-1]}")
        self.assertGreater(done.values["server-task-clock/op"] * 2000, spent / 2)
        self.assertIn("# source server-task-clock/op: ", done.stdout)

    def test_without_perf_events_context_switches_are_left_out(self):
        refused = [*without_perf(), CPERF, "http", "-n", 20, "-c", 2]
        with servers.program(server_build("-O0")) as server:
            done = run(*refused, "-pid", server.pid, "-counters", "page-faults,cs", server.url)
        values = results(done.stdout)[0].values
        self.assertGreater(values["server-page-faults/op"], 0)
        self.assertNotIn("server-cs/op", done.stdout)
        self.assertIn("server-cs/op is left out", done.stderr)

    def test_the_servers_children_are_included(self):
        with servers.program("sh", "-c", '"$0"; :', server_build("-O0")) as parent:
            done = load("-n", 200, "-c", 2, "-pid", parent.pid, parent.url)
        self.assertGreater(done.values["server-cpu-ns/op"], 20_000)

    def test_a_process_that_only_started_the_client_has_no_cpu_time_and_is_warned_of(self):
        asleep = "until grep -q '^State:.S' /proc/$$/status; do :; done"
        script = f'({asleep}; exec "$0" http -n 50 -c 1 -pid $$ "$1"); :'
        with servers.scripted() as server:
            done = run("sh", "-c", script, CPERF, server.url)
        self.assertLess(results(done.stdout)[0].values["server-peak-RSS-bytes"], 4 << 20)
        self.assertIn("does not name the server", done.stderr)

    def test_the_profile_is_the_servers_and_unoptimized_code_is_warned_of(self):
        for level in ("-O0", "-O2"):
            path = self.dir / f"cpu{level}.pb.gz"
            with servers.program(server_build(level)) as server:
                words = ["-n", 2000, "-c", 2, "-pid", server.pid, "-cpuprofile", path, server.url]
                done = load(*words, status=None)
            if done.returncode and "perf_event" in done.stderr:
                self.skipTest(done.stderr)
            self.assertGreater(Profile(path).total("samples", "checksum"), 10)
            self.assertEqual("optimiz" in done.stderr, level == "-O0", done.stderr)

    def test_a_server_that_is_gone_is_an_error(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as doomed:

            def end_it(_):
                doomed.kill()
                doomed.wait()
                return 200

            with servers.scripted(end_it) as server:
                during = load("-n", 1, "-pid", doomed.pid, server.url, status=1)
                before = load("-n", 1, "-pid", doomed.pid, server.url, status=1)
        self.assertIn("has ended", during.stderr)
        self.assertIn("no such process", before.stderr)
        self.assertEqual((during.lines, len(server.log)), ([], 1))
