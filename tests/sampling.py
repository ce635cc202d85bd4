"""What the tests of sampled profiles share."""

import functools

import pprof_file
import support


def without_perf():
    """The words before a command that make perf_event_open fail, as it does in Docker."""
    return [support.build("refuse_perf.c", harness=False), "1"]


def without_ptrace():
    """Likewise for ptrace."""
    refuser = support.build("refuse_perf.c", cc="gcc -DREFUSED=SYS_ptrace", harness=False)
    return ["env", *(f"{key}={value}" for key, value in support.TRACEABLE.items()), refuser, "1"]


@functools.cache
def perf_is_allowed():
    words = ["-bench", "^$", "-cpuprofile", "/dev/null", support.build("sampled.c")]
    return "timer signal" not in support.cperf("run", *words, status=None).stderr


def library(cc="gcc -O2 -g"):
    return support.build("sampled_library.c", cc=f"{cc} -shared -fPIC", harness=False).resolve()


class Case(support.Case):
    prefix = ()

    def profile(self, bench, *flags, binary=None, time="100ms", **options):
        """Profiles benchmarks of sampled.c, and leaves the run in `self.done`."""
        self.path = self.dir / "cpu.pprof"
        self.done = support.run(
            *[*self.prefix, support.CPERF, "run", "-counters", "none", "-bench", bench],
            *["-benchtime", time, "-cpuprofile", self.path, *flags],
            binary or support.build("sampled.c"),
            **options,
        )
        return pprof_file.Profile(self.path)

    def profile_until(self, samples, bench, *flags, **options):
        """The same, for as long as a busy machine needs to give that many samples."""
        for milliseconds in (samples * factor for factor in self.patience()):
            profile = self.profile(bench, *flags, time=f"{milliseconds}ms", **options)
            if profile.total("samples") >= samples:
                return profile
        self.fail(f"fewer than {samples} samples in {milliseconds} ms\n{self.done.stderr}")

    def patience(self):
        return (2, 8, 32, 128) if perf_is_allowed() and not self.prefix else (5, 20, 80, 320)


def share(profile, function):
    return profile.total("samples", function) / profile.total("samples")


def stacks(profile, function):
    """The callers of a function in each sample that has it, the nearest first."""
    found = [sample.functions for sample in profile.samples if function in sample.functions]
    return {tuple(names[names.index(function) + 1 :]) for names in found}
