"""The built-in decoders beside their peers in Go and Rust, run in turns on three sets of inputs."""

import collections
import pathlib
import re
import shutil
import tempfile

import support

ROUNDS = 7
SECONDS = 0.1
PEERS = support.BUILD / "peers"
NAME = re.compile(r"(.*)/lang=(\w+)/impl=(.*?)(?:-\d+)?")
INPUTS = {"fixture": ("typical",), "other seed": ("typical", 2), "hard": ("hard",)}

# By default glibc returns the heap to the kernel after each op and faults it in again, which
# would slow prost and protobuf-c, and so flatter the tuned decoders.
KEEP_HEAP = {"MALLOC_TRIM_THRESHOLD_": 256 << 20, "MALLOC_MMAP_THRESHOLD_": 32 << 20}

SHORT, LONG = "DecodeVarints/samples=2000", "DecodeVarints/samples=200000"
BODY = "DecodeRemoteWrite2/samples=2000"
TYPICAL = ("fixture", "other seed")

# Inputs, workload, our decoder, the other one, and how many times as fast ours must be.
SPEEDUPS = [
    (TYPICAL, SHORT, "c/simd", "rust/loop", 2),
    (TYPICAL, SHORT, "c/simd", "go/loop", 3),
    (TYPICAL, LONG, "c/simd", "rust/loop", 6),
    (["hard"], SHORT, "c/simd", "rust/loop", 1.3),
    (["hard"], LONG, "c/simd", "rust/loop", 4),
    (TYPICAL, BODY, "c/reuse", "rust/prost", 5),
    (TYPICAL, BODY, "c/reuse", "go/vtprotobuf", 5),
    (TYPICAL, BODY, "c/reuse", "c/protobuf-c", 6),
    (TYPICAL, BODY, "c/flat", "rust/prost", 2),
    (["hard"], BODY, "c/reuse", "rust/prost", 3),
]
INSTRUCTIONS = [(SHORT, "simd", 24_000), (BODY, "reuse", 3_000_000)]


def times_in(text):
    return {name: result.values["ns/op"] for name, result in support.by_name(text).items()}


def run_c(env):
    flags = ("-benchtime", f"{SECONDS}s", "-counters", "none", "-benchmem=false")
    return times_in(support.cperf(*flags, env=env).stdout)


def run_go(env):
    flags = ("-test.bench", ".", "-test.benchtime", f"{SECONDS}s")
    programs = ("go-varints", "go-remote-write")
    return times_in("".join(support.run(PEERS / name, *flags, env=env).stdout for name in programs))


def run_rust(env):
    flags = ("--bench", "--noplot", "--output-format", "bencher", "--nresamples", 1001)
    flags += ("--warm-up-time", SECONDS / 2, "--measurement-time", SECONDS, "--sample-size", 10)
    with tempfile.TemporaryDirectory(prefix="cperf-bench-") as home:
        text = support.run(PEERS / "rust", *flags, env={**env, "CRITERION_HOME": home}).stdout
    rows = re.findall(r"^test (\S+) \.\.\. bench: +([\d,.]+) ns/iter", text, re.MULTILINE)
    if not rows:
        raise AssertionError(f"no results from Criterion:\n{text}")
    return {name: float(time.replace(",", "")) for name, time in rows}


def available_languages():
    languages = [run_c]
    for toolchain, programs, run in [
        ("go", ["go-varints", "go-remote-write"], run_go),
        ("cargo", ["rust"], run_rust),
    ]:
        if all((PEERS / program).exists() for program in programs):
            languages.append(run)
        else:
            reason = "run `make bench`" if shutil.which(toolchain) else f"{toolchain} is missing"
            print(f"skipped the peer {programs[0]}: {reason}")
    return languages


def measure(directories):
    """The fastest round's ns/op, by workload and "language/impl", then by input."""
    best = collections.defaultdict(dict)
    languages = available_languages()
    for _ in range(ROUNDS):
        for inputs, directory in directories.items():
            for run in languages:
                for name, time in run({**KEEP_HEAP, "CPERF_FIXTURES": directory}).items():
                    workload, language, impl = NAME.fullmatch(name).groups()
                    key = workload, f"{language}/{impl}"
                    best[key][inputs] = min(time, best[key].get(inputs, time))
    return best


def print_table(best):
    print(f"{f'µs/op, fastest of {ROUNDS} rounds':34}{'lang':6}{'impl':12}", end="")
    print("".join(f"{inputs:>12}" for inputs in INPUTS))
    workloads = [workload for workload, _ in best]
    for workload, decoder in sorted(best, key=lambda key: workloads.index(key[0])):
        language, impl = decoder.split("/")
        times = "".join(f"{best[workload, decoder][inputs] / 1000:12.2f}" for inputs in INPUTS)
        print(f"{workload:34}{language:6}{impl:12}{times}")


def print_targets(best):
    for input_names, workload, ours, other, factor in SPEEDUPS:
        for inputs in input_names:
            label = f"{workload}, {inputs}: {ours} against {other}"
            if (workload, other) in best:
                speedup = best[workload, other][inputs] / best[workload, ours][inputs]
                support.target(label, speedup, at_least=factor, unit="x")
            else:
                print(f"skipped {label}")
    for workload, impl, limit in INSTRUCTIONS:
        flags = ("-bench", f"{workload}$//impl={impl}", "-benchtime", f"{SECONDS}s")
        (result,) = support.results(support.cperf(*flags, "-counters", "instructions").stdout)
        (unit,) = (unit for unit in result.values if unit.endswith("instructions/op"))
        thousands = result.values[unit] / 1000
        support.target(f"{workload}, {impl}: {unit}", thousands, at_most=limit / 1000, unit="k")


def main():
    with tempfile.TemporaryDirectory(prefix="cperf-bench-") as scratch:
        directories = {inputs: pathlib.Path(scratch, inputs) for inputs in INPUTS}
        for inputs, directory in directories.items():
            directory.mkdir()
            support.run(support.BUILD / "tests" / "write-fixtures", directory, *INPUTS[inputs])
        best = measure(directories)
    print_table(best)
    print_targets(best)


if __name__ == "__main__":
    main()
