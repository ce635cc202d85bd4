"""cperf and perf encode the same text alike, by this machine's sysfs and by x86 format files."""

import pathlib
import re
import shutil

import support

DEVICES = pathlib.Path("/sys/bus/event_source/devices")
FORMAT = {
    "event": "config:0-7,32-35",
    "umask": "config:8-15",
    "edge": "config:18",
    "inv": "config:23",
    "cmask": "config:24-31",
    "offcore_rsp": "config1:0-63",
    "ldlat": "config1:0-15",
}
FIELDS = "type config config1 config2 exclude_user exclude_kernel".split()


def fields(text, pattern):
    found = {name: re.search(pattern.format(name), text, re.MULTILINE) for name in FIELDS}
    return {name: int(match[1], 0) if match else 0 for name, match in found.items()}


class Encodings(support.Case):
    def setUp(self):
        super().setUp()
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")

    def check(self, event, *lead):
        shown = support.run(*lead, "perf", "stat", "-vv", "-e", event, "true", status=None).stderr
        self.assertIn("perf_event_attr:", shown)
        first = shown.split("perf_event_attr:")[1].split("sys_perf_event_open")[0]
        strace = ["strace", "-v", "-X", "raw", "-e", "trace=perf_event_open", support.CPERF]
        words = ["exec", "-count", 1, "-counters", event, "--", "true"]
        calls = support.run(*lead, *strace, *words).stderr
        self.assertEqual(
            fields(re.search(r"perf_event_open.*", calls)[0], r"\b{}=(\w+)"),
            fields(first, r"\b{}(?: \}})? +(\d\w*)"),
            event,
        )

    def test_this_machines_events(self):
        for event in (
            "software/config=2/",
            "software/config=0x5,name=minor/u",
            "page-faults/name=pf/u",
        ):
            self.check(event)
        if (DEVICES / "msr/events/tsc").exists():
            for event in "msr/tsc/", "tsc", "msr/event=0x04/":
                self.check(event)

    def test_the_terms_of_x86_cores(self):
        """The PMU is made up, in a mount namespace of the test's own."""
        self.write("devices/made/type", "4242\n")
        self.write("devices/made/events/made-loads", "event=0xcd,umask=0x1,ldlat=3\n")
        for term, bits in FORMAT.items():
            self.write(f"devices/made/format/{term}", f"{bits}\n")
        script = f'mount --bind "$0" {DEVICES} && exec "$@"'
        lead = ["unshare", "-rm", "sh", "-c", script, self.dir / "devices"]
        if support.run(*lead, "true", status=None).returncode != 0:
            self.skipTest("there are no mount namespaces")
        for event in [
            "made/event=0xa3,umask=0x14,cmask=20/",
            "made/event=0x1a0,umask=0x1e/u",
            "made/event=192,inv,edge=1,cmask=010/k",
            "made/event=0xb7,umask=1,offcore_rsp=0x3fbfc00001,name=x/",
            "made/config=0x1234,config1=5,config2=6/",
            "made/made-loads/",
            "made/made-loads,cmask=2/",
            "made/made-loads/u",
            "made/r1a8/",
        ]:
            self.check(event, *lead)
