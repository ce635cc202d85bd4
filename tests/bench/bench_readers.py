"""Each reader's CPU time and memory on a large input and on ten times that, and its refusals."""

import gzip
import json
import os
import pathlib
import resource
import sys
import tempfile

from fuzz_seeds import message, varint
from support import BUILD, CPERF, build, run, target

GROWTH = 10
# Sorting, and tables that outgrow the caches, add a little. A square would be 100.
MOST_GROWTH = 20
VERIFY = BUILD / "bin" / "verify-decode"


def saved(name, content):
    path = pathlib.Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lines(template, count):
    return "".join(template.format(i) + "\n" for i in range(count))


def results_of_many_benchmarks(count):
    path = saved("results", lines("BenchmarkA/n={0} 1 {0} ns/op 8 B/op", count))
    return [CPERF, "compare", "-fail-above", "ns/op=1%", "-filter", "/n:/./", path, path], 3


def results_of_one_benchmark(count):
    path = saved("results", lines("BenchmarkA 1 {0} ns/op 8 B/op", count))
    return [CPERF, "compare", path, path], 0


def filter_terms(count):
    terms = " OR ".join(f"a:{i}" for i in range(count))
    path = saved("results", "a: 1\nBenchmarkA 1 1 ns/op\n")
    return [CPERF, "compare", "-filter", terms, path], 0


def libtest_lines(count):
    path = saved("libtest", lines("test t{0} ... bench: {0} ns/iter (+/- 5)", count))
    return [CPERF, "convert", "libtest", path], 0


def gbench_entries(count):
    row = {"iterations": 9, "real_time": 1.5, "cpu_time": 1.5, "time_unit": "ns"}
    rows = [row | {"name": f"BM_a/{i}"} for i in range(count)]
    return [CPERF, "convert", "gbench", saved("gbench", json.dumps({"benchmarks": rows}))], 0


def criterion_benchmarks(count):
    sample = json.dumps({"iters": [*range(1, 101)], "times": [*range(1, 101)]})
    for i in range(count):
        saved(f"criterion/{i}/new/benchmark.json", json.dumps({"full_id": f"b{i}"}))
        saved(f"criterion/{i}/new/sample.json", sample)
    return [CPERF, "convert", "criterion", "criterion"], 0


def profile_of(kind, count):
    """Each sample has a location and a function of its own."""
    fields = [(1, message((1, 1), (2, 2))), (6, ""), (6, kind), (6, "count")]
    for i in range(1, count + 1):
        fields += [
            (2, message((1, varint(i) + b"\1"), (2, varint(i)))),
            (4, message((1, i), (3, i), (4, message((1, i), (2, 7))))),
            (5, message((1, i), (2, i + 2))),
            (6, f"{kind}_{i}"),
        ]
    return saved(f"{count}.pb.gz", gzip.compress(message(*fields), 1))


def cpu_profile_functions(count):
    path = profile_of("cpu", count)
    return [CPERF, "explain", "-html", "page.html", path, path], 0


def heap_profile_sites(count):
    paths = [profile_of("alloc_objects", sites) for sites in (count // 2, count)]
    return [CPERF, "explain", *paths], 0


def counted_program(name, text, cc):
    source = saved(f"{name}.c", "#include <cperf.h>\n" + text + BENCHMARK_OF_WORK)
    once = ["-counters", "none", "-benchtime", "1x"]
    run(CPERF, "run", *once, "-countprofile", f"{name}.pb.gz", build(source, cc=cc))
    return f"{name}.pb.gz"


def explained_program(name, text):
    profile = counted_program(name, text, "gcc -O0 -g")
    return [CPERF, "explain", profile, profile], 0


BENCHMARK_OF_WORK = """
CPERF_BENCH(Work) { CPERF_LOOP(b) work(); }
int main(int argc, char **argv) { return cperf_main(argc, argv); }
"""


def loops_in_a_function(count):
    body = lines("for (int i = 0; i < 3; i++) sink += {0};", count)
    return explained_program("loops", f"int sink;\nvoid work(void) {{\n{body}}}")


def checks_in_a_function(count):
    profiles = []
    for name, check in ("plain", ""), ("checked", "if (sink == -7) __builtin_abort();"):
        text = f"volatile int sink;\nvoid work(void) {{\n{lines('sink ^= {0};' + check, count)}}}"
        profiles.append(counted_program(name, text, "gcc -O1 -g"))
    return [CPERF, "explain", *profiles], 0


def functions_in_a_program(count):
    functions = lines("void f{0}(void) {{ for (int i = 0; i < 3; i++) sink += i; }}", count)
    calls = lines("f{0}();", count)
    return explained_program("functions", f"int sink;\n{functions}void work(void) {{\n{calls}}}")


def registered_benchmarks(count):
    return [CPERF, "run", "-list", ".", build("crowd.c", cc=f"gcc -O2 -DBENCHMARKS={count}")], 0


def remote_write_series(count):
    series = message((5, message((1, b"\1\1"), (2, message((1, 2.5), (2, 1000))))))
    raw = message((4, ""), (4, "a")) + series * count
    literal = varint(len(raw)) + b"\xfc" + (len(raw) - 1).to_bytes(4, "little") + raw
    return [VERIFY, "-impl", "flat", "-iters", 10, saved("body.snappy", literal)], 0


def varints(count):
    return [VERIFY, "-impl", "loop", "-iters", 10, saved("values.bin", varint(300) * count)], 0


USUAL_SIZES = {
    results_of_many_benchmarks: 10_000,
    results_of_one_benchmark: 50_000,
    filter_terms: 1_000,
    libtest_lines: 10_000,
    gbench_entries: 10_000,
    criterion_benchmarks: 200,
    cpu_profile_functions: 10_000,
    heap_profile_sites: 5_000,
    loops_in_a_function: 500,
    checks_in_a_function: 1_000,
    functions_in_a_program: 400,
    registered_benchmarks: 10_000,
    remote_write_series: 20_000,
    varints: 200_000,
}


def sparse(name, size):
    path = saved(name, "")
    os.truncate(path, size)
    return path


def refusals():
    """Commands whose input is past a limit, with their exit status."""
    bomb = saved("bomb.pb.gz", gzip.compress(bytes(1 << 20)) * 2000)
    yield "3 GiB of results", [CPERF, "compare", sparse("huge", 3 << 30)], 1
    yield "a line without end", [CPERF, "compare", saved("line", "x" * (20 << 20))], 1
    yield "many units", [CPERF, "compare", saved("units", lines("BenchmarkA 1 1 u{0}", 10**5))], 1
    yield "a deep filter", [CPERF, "compare", "-filter", "(" * 100_000, "units"], 2
    yield "3 GiB of JSON", [CPERF, "convert", "gbench", "huge"], 1
    yield "deep JSON", [CPERF, "convert", "gbench", saved("deep", "[" * 10**6)], 1
    yield "a profile that unpacks to 2 GiB", [CPERF, "explain", bomb, bomb], 1
    yield "Snappy of 3 GiB", [VERIFY, "-impl", "flat", saved("a.snappy", varint(3 << 30))], 1


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(words, status):
    """CPU seconds and peak MiB. A child of Python would start with Python's peak."""
    before = children_cpu_seconds()
    done = run("time", "-f", "%M", *words, status=status)
    return children_cpu_seconds() - before, int(done.stderr.split()[-1]) / 1024


def main(picked):
    for make, size in USUAL_SIZES.items():
        if picked and make.__name__ not in picked:
            continue
        usual, large = cost(*make(size)), cost(*make(GROWTH * size))
        label = f"{make.__name__.replace('_', ' ')}, {size:,} to {GROWTH * size:,}"
        for i, figure in enumerate(["CPU time ({:.2f} s)", "memory ({:.0f} MiB)"]):
            growth = large[i] / usual[i]
            target(f"{label}: {figure.format(large[i])}", growth, at_most=MOST_GROWTH, unit="x")
    for label, words, status in [] if picked else refusals():
        target(f"refusing {label}: CPU time", cost(words, status)[0], at_most=1, unit=" s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="cperf-bench-") as scratch:
        os.chdir(scratch)
        main(sys.argv[1:])
