"""The cost of `cperf http` itself, beside hey and wrk, against nginx on loopback."""

import pathlib
import re
import resource
import statistics
import tempfile

import servers
from support import CPERF, results, run, target

REQUESTS, CONNECTIONS, ROUNDS = 60_000, 50, 5

# Each gives its command, and a pattern for the number of requests that it made.
CLIENTS = {
    "cperf": ([CPERF, "http", "-n", REQUESTS, "-c", CONNECTIONS], r"(\d+) status-200"),
    "hey": (["hey", "-n", REQUESTS, "-c", CONNECTIONS], r"\[200\]\s+(\d+) responses"),
    "wrk": (["wrk", "-t", 1, "-d", "2s", "-c", CONNECTIONS], r"(\d+) requests in"),
}


def children_cpu_us():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e6


def cost(client, url):
    """CPU microseconds a request, and requests a second."""
    words, pattern = CLIENTS[client]
    before = children_cpu_us()
    done = run(*words, url)
    rate = re.search(r"Requests/sec:\s+([\d.]+)", done.stdout + done.stderr)[1]
    return (children_cpu_us() - before) / int(re.search(pattern, done.stdout)[1]), float(rate)


def peak_mib(requests, url):
    done = run(CPERF, "exec", "-quiet", "--", CPERF, "http", "-n", requests, url)
    return results(done.stdout)[0].values["peak-RSS-bytes"] / (1 << 20)


def main():
    with tempfile.TemporaryDirectory() as scratch, servers.nginx(pathlib.Path(scratch)) as nginx:
        rounds = [{client: cost(client, nginx.url) for client in CLIENTS} for _ in range(ROUNDS)]
        few, many = peak_mib(5_000, nginx.url), peak_mib(250_000, nginx.url)
    for client in CLIENTS:
        cpu, rate = (statistics.median(costs[client][i] for costs in rounds) for i in range(2))
        print(f"       {client}: {cpu:.1f} µs of CPU a request, {rate:.0f} requests a second")
    ratio = statistics.median(costs["cperf"][0] / costs["hey"][0] for costs in rounds)
    target("http: CPU a request, over hey's", ratio, at_most=0.6)
    print(f"       cperf: peak RSS {few:.1f} MiB at -n 5000, {many:.1f} MiB at -n 250000")
    target("http: peak RSS at 50 times the requests, over that before", many / few, at_most=1.05)


if __name__ == "__main__":
    main()
