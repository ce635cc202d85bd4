"""What the harness costs, beside Google Benchmark and Go's testing, run in turns."""

import json
import pathlib
import statistics
import time
from functools import partial

from support import BUILD, CPERF, build, cperf, results, run, target

SOURCES = pathlib.Path(__file__).parent.resolve() / "overhead"

ours = build(SOURCES / "ours.c", cc="gcc -O2 -falign-loops=32 -D_GNU_SOURCE")
google = build(
    SOURCES / "google.cc", cc="g++ -O2 -falign-loops=32", link=["-lbenchmark"], harness=False
)
go = BUILD / "tests" / "overhead.test"
run("go", "test", "-c", "-o", go, SOURCES / "overhead_test.go")


def our_run(name, benchtime):
    return [CPERF, "run", "-counters", "none", "-bench", name, "-benchtime", benchtime, ours]


def go_run(name, benchtime):
    return [go, "-test.bench", name, "-test.benchtime", benchtime]


def google_run(name):
    flags = ["--benchmark_format=json", "--benchmark_min_time=0.02"]
    return [google, f"--benchmark_filter={name}", *flags]


def printed_ns(words):
    text = run(*words).stdout
    if text.startswith("{"):
        return json.loads(text)["benchmarks"][0]["real_time"]
    return results(text)[0].values["ns/op"]


def wall_ns(words, iterations=1):
    start = time.perf_counter_ns()
    run(*words)
    return (time.perf_counter_ns() - start) / iterations


def least_in_turns(title, measures, count=7):
    rounds = [[measure() for measure in measures.values()] for _ in range(count)]
    least = dict(zip(measures, map(min, zip(*rounds, strict=True)), strict=True))
    print(f"{title}: " + ", ".join(f"{name} {ns:.4g} ns" for name, ns in least.items()))
    return least


empty = least_in_turns(
    "An empty iteration",
    {
        "cperf": lambda: printed_ns(our_run("Empty", "20ms")),
        "Google Benchmark": lambda: printed_ns(google_run("Empty")),
        "Go": lambda: printed_ns(go_run("Empty", "20ms")),
    },
    count=60,
)
for peer in ("Google Benchmark", "Go"):
    target(f"empty iteration, cperf to {peer}", round(empty["cperf"] / empty[peer], 2), at_most=1)

pauses = {
    "cperf": (our_run("Pause", "2000000x"), 2000000),
    "Google Benchmark": (google_run("Pause"), 200000),
    "Go": (go_run("Pause", "5000x"), 5000),
}
printed = {name: partial(printed_ns, words) for name, (words, _) in pauses.items()}
left = least_in_turns("A pause and a resume, as left in ns/op", printed)
whole = {name: partial(wall_ns, *words_and_count) for name, words_and_count in pauses.items()}
spent = least_in_turns("A pause and a resume, on the wall clock", whole)
target("pause and resume in ns/op, cperf to Go", left["cperf"] / left["Go"], at_most=1)
target("pause and resume on the wall clock, cperf to Go", spent["cperf"] / spent["Go"], at_most=1)

flags = ["-counters", "none", "-format", "json", "-count", 30, "-bench", "Malloc", "-col", "/hooks"]
malloc = json.loads(cperf("ab", *flags, ours).stdout)["benchmarks"][0]["units"]["ns/op"]
print(f"malloc and free: uncounted {malloc['old']:.4g} ns, counted {malloc['new']:.4g} ns")
target("malloc and free, counted to uncounted", 1 + malloc["change"], at_most=1.15)

start_up = statistics.median(wall_ns(our_run("Empty", "1x")) for _ in range(21))
target("-benchtime 1x -counters none", start_up / 1e6, at_most=30, unit=" ms")
