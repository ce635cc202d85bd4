"""Runs shell commands on arm64 Linux under QEMU, whose emulated PMU counts exactly.

class Example(guest.Case):
    @guest.runs("cperf run -bench Nops /bin/counted")
    def test_something(self, done):
        ...  # done.stdout, done.stderr, and in done.dir the files that the command wrote

All the commands of a class share one boot. /bin has busybox, cperf and a program for each C file
in this folder.
"""

import base64
import collections
import functools
import io
import pathlib
import re
import shlex
import shutil
import tarfile
import tempfile
import unittest

import support

PMU = support.BUILD / "pmu"
LIBC = pathlib.Path("/usr/aarch64-linux-gnu/lib")

Command = collections.namedtuple("Command", "text user paranoid")
Done = collections.namedtuple("Done", "stdout stderr dir")

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
chmod -R a+rX /bin /lib /libexec /etc; chmod 755 /; chmod 1777 /tmp
step() {{
    mkdir -m 777 /tmp/$1; cd /tmp/$1
    echo $3 > /proc/sys/kernel/perf_event_paranoid
    su $2 -c "$4" < /dev/null > stdout 2> stderr
    echo $? > status
}}
{steps}
echo BEGIN; tar cz -C /tmp . | base64; echo END
stty -opost  # waits for the console to drain
poweroff -f
"""


def runs(text, *, status=0, user="root", paranoid=2):
    """Gives the test what this command did, once its exit status is checked."""

    def decorate(test):
        @functools.wraps(test)
        def checked(self):
            place = self.outputs / test.__name__
            done = Done((place / "stdout").read_text(), (place / "stderr").read_text(), place)
            self.assertEqual(int((place / "status").read_text()), status, done.stdout + done.stderr)
            test(self, done)

        checked.command = Command(text, user, paranoid)
        return checked

    return decorate


def make_initrd(root, commands):
    for name in "bin dev etc lib proc sys tmp".split():
        (root / name).mkdir(parents=True)
    debian = PMU / "guest" / "root"
    for program in [debian / "bin" / "busybox", PMU / "bin" / "cperf", *PMU.glob("programs/*")]:
        shutil.copy(program, root / "bin")
    shutil.copytree(PMU / "libexec", root / "libexec")
    libc = [LIBC / name for name in ("ld-linux-aarch64.so.1", "libc.so.6", "libm.so.6")]
    for library in [*libc, *debian.glob("**/aarch64-linux-gnu/*.so*")]:
        shutil.copy(library, root / "lib", follow_symlinks=False)
    (root / "etc" / "passwd").write_text("root:x:0:0::/:/bin/sh\nuser:x:1000:1000::/:/bin/sh\n")
    steps = [
        shlex.join(["step", name, command.user, str(command.paranoid), command.text])
        for name, command in commands.items()
    ]
    (root / "init").write_text(INIT.format(steps="\n".join(steps)))
    (root / "init").chmod(0o755)
    support.run("sh", "-c", "find . | cpio -o -H newc -R 0:0 --quiet > ../initrd", cwd=root)
    return root.parent / "initrd"


def boot(initrd, shift):
    """Returns what the guest printed. An instruction takes 2**shift cycles of 1 ns."""
    options = f"""-accel tcg -M virt -cpu cortex-a57 -icount shift={shift},sleep=off -smp 1 -m 512
        -nic none -nodefaults -display none -no-reboot -serial stdio"""
    return support.run(
        "qemu-system-aarch64",
        *options.split(),
        *("-kernel", PMU / "guest" / "kernel", "-initrd", initrd),
        *("-append", "console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests"),
        timeout=900,
    ).stdout


class Case(unittest.TestCase):
    shift = 0

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="cperf-guest-")
        cls.addClassCleanup(scratch.cleanup)
        commands = {name: t.command for name, t in vars(cls).items() if hasattr(t, "command")}
        console = boot(make_initrd(pathlib.Path(scratch.name, "root"), commands), cls.shift)
        archive = re.search(r"^BEGIN$(.*)^END$", console, re.DOTALL | re.MULTILINE)
        if not archive:
            raise AssertionError(f"the guest did not finish:\n{console}")
        cls.outputs = pathlib.Path(scratch.name, "outputs")
        with tarfile.open(fileobj=io.BytesIO(base64.b64decode(archive[1]))) as outputs:
            outputs.extractall(cls.outputs)
