"""How near cycles/op, or its estimate, comes to a known latency; and the time of -verify."""

import statistics
import time

import support

done = support.cperf(
    *"run -bench Imul1000 -counters cycles -benchtime 200ms -count 11".split(),
    support.build("counted.c"),
)
lines = support.results(done.stdout)
unit = "cycles/op" if "cycles/op" in lines[0].values else "est-cycles/op"
cycles = [line.values[unit] for line in lines]
for label, value in ("median", statistics.median(cycles)), ("highest", max(cycles)):
    support.target(f"{unit} of 1,000 dependent imuls, {label}", value, at_least=2790, at_most=3210)

start = time.monotonic()
support.cperf("doctor", "-verify")
support.target("cperf doctor -verify", time.monotonic() - start, at_most=20, unit=" s")
