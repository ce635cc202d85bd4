"""Well-formed inputs for each fuzz target, and those in tests/fuzz/found that once broke it."""

import gzip
import json
import pathlib
import struct
import tempfile

from support import PROGRAMS, ROOT, run

PART_MARK = b"\n%%\n"


def parts(*pieces):
    return PART_MARK.join(piece.encode() if isinstance(piece, str) else piece for piece in pieces)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protobuf from (number, value) pairs: an int is a varint, a float a double."""
    out = []
    for number, value in fields:
        if isinstance(value, int):
            out += [varint(number << 3), varint(value)]
        elif isinstance(value, float):
            out += [varint(number << 3 | 1), struct.pack("<d", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            out += [varint(number << 3 | 2), varint(len(data)), data]
    return b"".join(out)


def benchfmt():
    def side(ns, source):
        head = f"goos: linux\npkg: a\n# build-id: {ns}\n# source instructions/op: {source}\n"
        head += "Unit hits/op better=higher assume=exact\n"
        return head + "".join(
            f"BenchmarkSum/size={size}/impl={impl}-4 10 {ns + i} ns/op {ns * 3} cycles/op "
            f"{ns * 5} instructions/op 1.5 MB/s 0 allocs/op 7 hits/op\n"
            for size, impl in [("1k", "a"), ("1k", "b")]
            for i in range(4)
        )

    short = "\ufeffcpu: x\r\nBenchmarkA 1 1e3 ns/op -0x1p3 B/op\r\ncpu:\nBenchmarkA 1 NaN x"
    both = parts(side(100, "pmu"), side(200, "tracer"))
    return [both, both + b"\n", parts(short, "pkg: b\nBenchmarkA-2 1 0 ns/op")]


def query():
    picky = '.name:/^S.m/ -/impl:(a OR "b\\x41") AND (pkg:a OR *) .unit:ns/op'
    return [
        parts(".config", ".fullname", ".file", "", "*", "ns/op=2%,B/op=0", "Sum/size=1k|[/]x"),
        parts("pkg@alpha", ".name /size@num", "/impl@(b a)", "goos,.file", picky, "MB/s=1", "(a)"),
    ]


def libtest():
    text = (
        "running 3 tests\ntest plain ... ignored\n"
        "test a::b ... bench:   1,234.50 ns/iter (+/- 56) = 800 MB/s\n"
        "test c d ... \nbench:  7 ns/iter (+/- 0)\n\ntest result: ok. 0 passed\n"
    )
    event = '{ "type": "bench", "name": "e", "median": 5.5, "deviation": 1, "mib_per_second": 3 }\n'
    return [parts(text), parts(event)]


def gbench():
    row = {"name": "BM_a/8/threads:2", "run_name": "BM_a/8", "run_type": "iteration", "threads": 2}
    row |= {"iterations": 10, "real_time": 1.5, "cpu_time": 1, "time_unit": "us", "label": "x"}
    row |= {"bytes_per_second": 1e9, "items_per_second": 5, "my count": float("nan"), "hits": 3}
    rows = [row, row | {"run_type": "aggregate", "aggregate_name": "mean"}]
    rows += [{"name": "b", "error_occurred": True, "error_message": "no"}]
    context = {"num_cpus": 2, "library_build_type": "debug"}
    text = (
        "Running ./a\nRun on (2 X 1 MHz CPU s)\nBenchmark  Time  CPU  Iterations UserCounters...\n"
        "\033[0;32ma<b, c>/threads:2 \033[m  4.8 ns  2 ns  9 bytes_per_second=2.5Gi/s n m=3us hi\n"
        "a_mean  1 us  1 us  2\na_median  1 us  1 us  2\nb  ERROR OCCURRED: 'no'\n"
        "c  5 ns  5 ns  1  2GB/s  3k items/s\nBenchmark  Time  CPU  Iterations        a b\n"
        "d  1 ms  1 ms  1       1.5k\n"
    )
    return [parts(json.dumps({"context": context, "benchmarks": rows})), parts(text)]


def hyperfine():
    runs = {"times": [0.5, 0.25, 1], "exit_codes": [0, 1, None]}
    rows = [{"command": f"bzip2 -{n} --token=x", "parameters": {"n": n}, **runs} for n in "12"]
    return [parts(json.dumps({"results": rows}))]


def criterion():
    about = '{"full_id": "a b/8", "throughput": {"ElementsAndBytes": {"elements": 1, "bytes": 8}}}'
    return [
        parts(about, '{"iters": [1.0, 2.0, 3.0], "times": [10.0, 20.5, 3e1]}'),
        parts('{"full_id": "a-1", "throughput": {"Bits": 8}}', "[[1, 2], [3, 4]]"),
    ]


def profile():
    strings = ["", "instructions", "count", "alloc_objects", "f", "f.c", "/bin", "benchmark"]
    strings += ["BenchmarkSum", "# iterations BenchmarkSum 10", "target", "jumps-taken", "[kernel]"]
    labels = [(3, message((1, 7), (2, 8))), (3, message((1, 10), (3, 0x1010)))]
    plain = message(
        *[(1, message((1, name), (2, 2))) for name in (11, 3, 1)],
        (2, message((1, b"\1\2"), (2, b"\1\2\3"), *labels)),
        (2, message((1, b"\2"), (2, b"\4\5\6"))),
        (3, message((1, 1), (2, 0x1000), (3, 0x2000), (5, 6))),
        *[
            (4, message((1, i), (2, 1), (3, 0x1000 + i), (4, message((1, i), (2, 7)))))
            for i in (1, 2)
        ],
        (5, message((1, 1), (2, 12))),
        (5, message((1, 2), (2, 4), (3, 4), (4, 5))),
        *[(6, text) for text in strings],
        (11, message((1, 1), (2, 2))),
        (13, 9),
    )
    return [plain, gzip.compress(plain, mtime=0)]


def built(*commands):
    """The file that the commands leave as `out`."""
    with tempfile.TemporaryDirectory() as scratch:
        for command in commands:
            run(*command, cwd=scratch)
        return (pathlib.Path(scratch) / "out").read_bytes()


def code():
    def function(name, flags):
        compiling = ["gcc", *flags.split(), "-ffunction-sections", "-c", PROGRAMS / "fuzzed.c"]
        return built(compiling, ["objcopy", "-Obinary", f"-j.text.{name}", "fuzzed.o", "out"])

    seeds = []
    for name, old, new in [
        ("sum", "-O1", "-O3"),
        ("sum", "-O0", "-O1 -funroll-loops"),
        ("mix", "-O1 -fno-inline", "-O2"),
    ]:
        seed = parts(function(name, old), b"\x48\xf7\xf6\xc3", function(name, new), b"\xc3")
        seeds += [seed + b"\x90" * padding for padding in range(4)]
    return seeds


def elf():
    small = ["gcc", "-O2", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro"]
    return [built([*small, flag, PROGRAMS / "fuzzed.c", "-o", "out"]) for flag in ("-g", "-s")]


def worker():
    def send(kind, body=b"", text=b""):
        return struct.pack("<III", kind, len(body), len(text)) + body + text

    def batch(iterations, ns, pauses=0):
        return send(7, struct.pack("<7Q", iterations, ns, 5, 5 + ns, pauses, 1, 16))

    hello = send(1, struct.pack("<QI", 0x6B77667265706300, 1), b"libc.so.6")
    listing = hello + send(3, b"\1", b"BenchmarkA\0a.c\0gcc") + send(10)
    end = send(9, struct.pack("<d", 2.5), b"hits/op") + send(10, b"\x08")
    heap_log = struct.pack("<9QII2Q", 1, 1, 96, 0, 8, 8, 8, 2, 1, 2, 0, 0x1000, 0x2000)
    passes = [
        batch(1, 10**7) * 2 + end,
        batch(1, 1) + batch(0, 1) + end,
        batch(1, 50, pauses=1) + batch(200, 9000) * 3 + end,
        send(12, text=b"not here"),
    ]
    return [parts(listing, hello + send(5) + answers, heap_log) for answers in passes]


def snappy():
    literals = b"\x0cabcd" + b"\xf0\x45" + bytes(range(70))
    copies = b"\x1d\x01" + b"\xfe\x05\x00" + b"\x0f\x46\0\0\0"
    return [varint(4 + 70 + 11 + 64 + 4) + literals + copies]


def protobuf():
    span = message((1, 3), (2, 2))
    histogram = message((1, 9), (3, 1.5), (4, 2), (6, 1), (8, span), (9, b"\2\3"), (11, span))
    histogram += message((13, struct.pack("<2d", 1, 2)), (14, 1), (15, 1000), (16, 0.5))
    common = [
        (1, b"\1\2"),
        (4, message((1, b"\1\2"), (2, 1.0), (3, 5))),
        (5, message((1, 1), (3, 2))),
    ]
    series = [
        message(*common, (2, message((1, 2.5), (2, 2**40)))),
        message(*common, (3, histogram)),
    ]
    return [message((4, ""), (4, "__name__"), (4, "é"), *[(5, one) for one in series])]


def varints():
    values = b"".join(varint(2**bits - 1) + varint(bits) for bits in range(65))
    return [b"\xff" + values, b"\x20" + values]


SEEDS = {
    "benchfmt": benchfmt,
    "code": code,
    "criterion": criterion,
    "elf": elf,
    "gbench": gbench,
    "hyperfine": hyperfine,
    "libtest": libtest,
    "mapped": elf,
    "profile": profile,
    "protobuf": protobuf,
    "query": query,
    "snappy": snappy,
    "varints": varints,
    "worker": worker,
}


def write(name, directory):
    """Puts all inputs of one target into the directory, and returns their paths."""
    inputs = {f"seed-{i}": seed for i, seed in enumerate(SEEDS[name]())}
    inputs |= {path.name: path.read_bytes() for path in ROOT.glob(f"tests/fuzz/found/{name}/*")}
    directory.mkdir(parents=True, exist_ok=True)
    for file_name, data in inputs.items():
        (directory / file_name).write_bytes(data)
    return [directory / file_name for file_name in inputs]
