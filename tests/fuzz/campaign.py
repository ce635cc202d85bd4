"""`make fuzz`: runs each libFuzzer program in turn for some seconds, and says what it found."""

import pathlib
import re
import subprocess
import sys
import time

import fuzz_seeds
from support import BUILD

# Seconds and megabytes for one input. Whatever it takes more for is a finding.
LIMITS = ["-timeout=20", "-rss_limit_mb=2048"]


def fuzz(program, seconds):
    name = program.name.removesuffix("_fuzz")
    home = BUILD / "fuzz" / "work" / name
    corpus, log = home / "corpus", home / "log"
    fuzz_seeds.write(name, corpus)
    command = [program, corpus, f"-max_total_time={seconds}", f"-artifact_prefix={home}/", *LIMITS]
    start = time.monotonic()
    with open(log, "w") as output:
        done = subprocess.run(
            [*command, "-print_final_stats=1", "-close_fd_mask=2"], stderr=output, check=False
        )
    text = log.read_text(errors="replace")
    runs = "".join(re.findall(r"number_of_executed_units: (\d+)", text)) or 0
    verdict = "FAIL" if done.returncode else "ok  "
    print(f"{verdict} {name} ({int(runs):,} inputs, {time.monotonic() - start:.0f} s)")
    if done.returncode:
        for line in re.findall(r"^SUMMARY: .*|Test unit written to .*", text, re.MULTILINE):
            print(f"    {line}")
        print(f"    See {log}. Keep the input in tests/fuzz/found/{name}/.")
    sys.stdout.flush()
    return done.returncode == 0


if __name__ == "__main__":
    outcomes = [fuzz(pathlib.Path(path), int(sys.argv[1])) for path in sys.argv[2:]]
    sys.exit(not outcomes or not all(outcomes))
