"""Sampled profiles against both pprofs, addr2line and known shares."""

import re

import sampling
import support

PPROFS = {"go": ["go", "tool", "pprof"], "upstream": ["pprof"]}
BUILT_IN = support.BUILD / "libexec" / "cperf" / "decoders"


class Varints(sampling.Case):
    def varints(self, impl):
        self.profile(f"DecodeVarints/samples=2000$/lang=c/impl={impl}", binary=BUILT_IN, time="1s")
        return self.path.rename(self.dir / impl)

    def test_both_pprofs_give_every_report(self):
        loop, unrolled = self.varints("loop"), self.varints("unrolled")
        for name, pprof in PPROFS.items():
            with self.subTest(name):

                def report(*words, pprof=pprof):
                    return support.run(*pprof, *words).stdout

                self.assertRegex(report("-top", "-cum", loop), r"100% +BenchmarkDecodeVarints")
                self.assertRegex(report("-list", "loop", loop), r"\dms .* \d+: .*<< shift")
                self.assertRegex(report("-tags", loop), r"100%\): BenchmarkDecodeVarints/.*=loop")
                difference = report("-top", "-cum", "-diff_base", loop, unrolled)
                self.assertRegex(difference, r"(?m) -[\d.]+m?s +[\d.]+% +\w*loop")
                self.assertRegex(difference, r"(?m) [\d.]+m?s +[\d.]+% +\w*unrolled")

                by_variable = r"(?i)shl[lq]?\s+%?cl,"
                self.assertRegex(report("-disasm", "loop", loop), by_variable)
                code = report("-disasm", "unrolled", unrolled)
                for shift in 7, 14, 21:
                    self.assertRegex(code, rf"(?i)shl[lq]?\s+\$({shift}|{shift:#x}),")
                self.assertRegex(code, r"(?m)^ +\d+ms +\d+ms +[0-9a-f]+: ")


class Shares(sampling.Case):
    def test_two_callers_get_75_and_25_percent(self):
        for cc in "gcc", "clang":
            binary = support.build("sampled.c", cc=f"{cc} -O2 -g -fomit-frame-pointer")
            for self.prefix in (), sampling.without_perf():
                with self.subTest(cc=cc, refused=bool(self.prefix)):
                    profile = self.profile_until(2000, "Split", binary=binary)
                    for caller, expected in ("three_quarters", 75), ("one_quarter", 25):
                        percent = 100 * profile.total("cpu", caller) / profile.total("cpu")
                        self.assertAlmostEqual(percent, expected, delta=4)


def file_address(location):
    """The address that objdump would show."""
    mapping = location.mapping
    offset = location.address - mapping.start + mapping.offset
    headers = support.run("readelf", "-lW", mapping.path).stdout
    segments = re.findall(r"LOAD +(0x\w+) (0x\w+) \w+ (0x\w+)", headers)
    for start, address, size in ([int(word, 16) for word in row] for row in segments):
        if start <= offset < start + size:
            return offset - start + address
    raise AssertionError(f"{location} is in no segment")


class Symbols(sampling.Case):
    def compare(self, profile, tool):
        """Every sampled address of the program, with all of its inlined frames."""
        program = profile.mappings[0]
        places = {place.address: place for s in profile.samples for place in s.locations}
        places = [place for place in places.values() if place.mapping == program]
        places = [place for place in places if not place.frames[0].function.endswith("@plt")]
        self.assertGreater(len(places), 10)
        bias = places[0].address - file_address(places[0])
        addresses = [hex(place.address - bias) for place in places]
        text = support.run(tool, "-afi", "-e", program.path, *addresses).stdout
        answers = re.split(r"(?m)^0x\w+\n", re.sub(r" \(discriminator \d+\)", "", text))[1:]
        for place, answer in zip(places, answers, strict=True):
            ours = "".join(f"{name}\n{file}:{line}\n" for name, file, line in place.frames)
            self.assertEqual(
                ours.replace("/./", "/"), answer.replace("/./", "/").replace(":?", ":0")
            )

    def test_the_decoders_agree_with_addr2line(self):
        self.compare(self.profile("samples=2000$|.", binary=BUILT_IN, time="200ms"), "addr2line")

    def test_each_compilers_output_agrees_with_addr2line(self):
        # binutils 2.40 finds no inlined frames in clang's DWARF 5.
        for cc in "gcc -O2 -g -no-pie", "gcc -O3 -gdwarf-4", "clang -O2 -gdwarf-4":
            with self.subTest(cc):
                binary = support.build("sampled.c", cc=cc)
                profile = self.profile_until(600, "Split|Paused|Faults", binary=binary)
                self.compare(profile, "addr2line")
