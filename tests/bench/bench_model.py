"""The modelled CPU: its cycles beside measured ones and llvm-mca's, its causes, and its speed.

Arguments name more benchmark files, whose first lines are `// old: BUILD` and `// new: BUILD`.
"""

import json
import os
import pathlib
import re
import resource
import shutil
import statistics
import sys
import tempfile

import support

TIMINGS = 4
CAUSES = ["chains", "division", "branches", "caches", "forwarding", "atomics"]
LIBRARIES = ["-lZydis", "-lelf", "-lz", "-lm", "-lsnappy", "-ljansson", "-lpcre2-8"]
CASES = {
    "buckets.c crc.c dot.c fibonacci.c fnv.c histogram.c insertion.c matrix.c saxpy.c": "gcc -O3",
    "copy.c dispatch.c filter.c popcount.c search.c upper.c": "clang -O2",
}


def build_all(scratch):
    """Each program, linked with replay.c in place of libcperf."""
    replay = scratch / "replay.o"
    include = [f"-I{support.ROOT}", f"-I{support.BUILD / 'include'}", "-D_GNU_SOURCE"]
    support.run("gcc", "-O2", *include, "-c", support.PROGRAMS / "replay.c", "-o", replay)
    builds = {
        "pairs": ("gcc -O2 -fno-math-errno", support.PROGRAMS / "stalls.c"),
        "libraries": ("g++ -O2", support.PROGRAMS / "libraries.cc"),
    }
    for names, cc in CASES.items():
        builds |= {name: (cc, support.PROGRAMS / "explain" / name) for name in names.split()}
    for path in map(pathlib.Path, sys.argv[1:]):
        for side, cc in re.findall(r"^// (old|new): (.*)", path.read_text(), re.MULTILINE):
            builds[f"{path.name}-{side}"] = cc, path
    link = [replay, support.BUILD / "obj" / "libcore.a", "-pthread", "-Wl,--as-needed", *LIBRARIES]
    for name, (cc, source) in builds.items():
        support.run(*cc.split(), include[1], "-no-pie", source, *link, "-o", scratch / name)
    return [scratch / name for name in builds]


def rows_of(program, *words):
    return [json.loads(line) for line in support.run(program, *words).stdout.splitlines()]


def measure(programs):
    """The best time counts. Rounds are far apart, since a host's other guests come and go."""
    timings = [[rows_of(program) for program in programs] for _ in range(TIMINGS)]
    support.target("the probes take", timings[0][0][0]["probe_seconds"], at_most=2, unit=" s")
    rows = []
    for program, *rounds in zip(programs, *timings, strict=True):
        for row, *timed in zip(rows_of(program, "model"), *rounds, strict=True):
            name = program.name if row["name"] == "Case" else row["name"]
            best = min(each["measured"] for each in [row, *timed])
            rows.append(row | {"name": name, "program": program, "measured": best})
    return rows


def llvm_mca(row):
    """Its cycles for an op that is one loop without a branch or a call in it; else None."""
    if "loop" not in row or not shutil.which("llvm-mca"):
        return None
    first, last, trips = row["loop"]
    span = [f"--start-address={first}", f"--stop-address={last + 16}"]
    dump = support.run("objdump", "-d", "--no-show-raw-insn", *span, row["program"], status=None)
    lines = re.findall(r"^ *([0-9a-f]+):\t([^#\n]*)", dump.stdout, re.MULTILINE)
    code = [text for address, text in lines if int(address, 16) <= last]
    jumps = [text for text in code if re.match(r"j|call|ret", text)]
    if not code or jumps != code[-1:]:
        return None
    text = "\n".join(["1:", *code[:-1], f"{code[-1].split()[0]} 1b", ""])
    done = support.run("llvm-mca", "-mcpu=native", "-iterations=1000", input=text, status=None)
    total = re.search(r"Total Cycles: *(\d+)", done.stdout)
    return total and int(total[1]) / 1000 * trips


def error(rows, key):
    return 100 * statistics.median(abs(row[key] / row["measured"] - 1) for row in rows)


def closing_cause(slow, fast):
    """The cause whose removal closes most of the gap."""
    return max(CAUSES, key=lambda cause: slow["saved"][cause] - fast["saved"][cause])


def report_core(rows):
    for row in rows:
        row["llvm-mca"] = llvm_mca(row)
        shares = {cause: row["saved"][cause] / row["modelled"] for cause in CAUSES}
        print(
            f"       {row['name']:26} {row['measured']:10.0f} cycles,",
            f"modelled {row['modelled'] / row['measured']:.2f}",
            f"llvm-mca {row['llvm-mca'] / row['measured']:.2f}" if row["llvm-mca"] else " " * 13,
            *(f"{cause} {share:.0%}" for cause, share in shares.items() if share > 0.1),
        )
    real = [row for row in rows if row["program"].name == "libraries"]
    for label, some in ("programs", rows), ("of library code", real):
        label = f"median error of modelled cycles, {len(some)} {label}"
        support.target(label, error(some, "modelled"), at_most=15, unit="%")
    if loops := [row for row in rows if row["llvm-mca"]]:
        ours, theirs = error(loops, "modelled"), error(loops, "llvm-mca")
        print(f"       on {len(loops)} simple loops: {ours:.1f}%, and llvm-mca {theirs:.1f}%")

    named = {row["name"]: row for row in rows}
    right = [
        name.lower().startswith(closing_cause(row, named[name.replace("Slow", "Fast")]))
        for name, row in named.items()
        if name.endswith("Slow")
    ]
    label = f"true cause of a gap, {sum(right)} of {len(right)} pairs"
    support.target(label, 100 * statistics.mean(right), at_least=90, unit="%")
    speed = statistics.median(row["replayed_per_second"] for row in real) / 1e6
    support.target("replay of library code, the tracer included", speed, at_least=10, unit=" M/s")


def cpu_seconds(*words):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    support.run(*words)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def report_misses(scratch):
    for values, least, most in (2000, None, 700), (200000, 120000, 220000):
        pattern = f"Varints/samples={values}$/lang=c/impl=loop"
        flags = ["-counters", "branch-misses", "-counter-source", "model"]
        (result,) = support.results(support.cperf("-bench", pattern, *flags).stdout)
        misses = result.values["sim-branch-misses/op"]
        support.target(f"branch misses, {values} varints", misses, at_least=least, at_most=most)

    data = scratch / "data"
    data.write_bytes(pathlib.Path(shutil.which("bash")).read_bytes())
    commands = {
        "gzip": ["gzip", "-kf", data],
        "xz": ["xz", "-kf", data],
        "python3": [sys.executable, "-S", "-c", "sum(len(str(i * i)) for i in range(300000))"],
        "a C++ map": [support.build("traced/map.cc", cc="g++ -O2", harness=False)],
    }
    ours = [support.BUILD / "tests" / "trace_driver", scratch / "report", "totals", "misses", "--"]
    peer = ["valgrind", "--tool=callgrind", "--cache-sim=yes", "--branch-sim=yes"]
    peer.append(f"--callgrind-out-file={scratch / 'out'}")
    for label, command in commands.items():
        ratio = cpu_seconds(*peer, *command) / cpu_seconds(*ours, *command)
        assert (scratch / "report").read_text().startswith("status\t0\ninstructions\t")
        support.target(f"callgrind's CPU time over ours, both models, {label}", ratio, at_least=3)


with tempfile.TemporaryDirectory() as folder:
    os.environ["XDG_CACHE_HOME"] = folder
    report_core(measure(build_all(pathlib.Path(folder))))
    report_misses(pathlib.Path(folder))
