"""From a clone, the tarball and the Debian package, with the source gone, and not as root."""

import os
import pathlib
import pwd
import shutil
import tempfile
import unittest

import manual
from support import PROGRAMS, ROOT, results, run

HOME = pathlib.Path(tempfile.mkdtemp(prefix="cperf-test-"))
NOBODY = pwd.getpwnam("nobody")
USER = dict(user=NOBODY.pw_uid, group=NOBODY.pw_gid, extra_groups=[]) if os.getuid() == 0 else {}
BUILD_SYSTEMS = {
    "make": ("Makefile", "make && mkdir out && mv sum sum_cxx out"),
    "cmake": ("CMakeLists.txt", "cmake -B out -DCMAKE_BUILD_TYPE=RelWithDebInfo && make -C out"),
    "meson": ("meson.build", "meson setup out && meson compile -C out"),
}


def shell(script, folder=HOME, prefix="/usr", **options):
    """Runs as an ordinary user, with none of our environment."""
    env = f"HOME={HOME}", f"PATH={prefix}/bin:/usr/bin", f"PKG_CONFIG_PATH={prefix}/lib/pkgconfig"
    command = "env", "-i", *env, "bash", "-e", "-c", script
    return run(*command, cwd=folder, timeout=900, **USER, **options)


def hand_over(folder):
    if USER:
        run("chown", "-R", f"{NOBODY.pw_uid}:{NOBODY.pw_gid}", folder)


def make(words, log):
    shell(f"make -s -j2 -C source {words} 2> {log} || ! cat {log} >&2")


def setUpModule():
    """Commits the working tree to a new repository, and makes all three from one clone of it."""
    unittest.addModuleCleanup(shutil.rmtree, HOME)
    run("git", "init", "--bare", HOME / "cperf.git")
    git = ["git", f"--git-dir={HOME}/cperf.git", f"--work-tree={ROOT}"]
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test")
    hand_over(HOME)
    shell(f"git clone file://{HOME}/cperf.git source && rm -rf cperf.git source/.git")
    make("install dist deb PREFIX=~/'my prefix'", "gcc.log")
    make("BUILD=build/clang CC=clang CFLAGS=-O0", "clang.log")
    shell("mv source/build/cperf[-_]* . && rm -rf source")
    shell("tar xf cperf-*.tar.gz && mv cperf-*/ tarball && dpkg-deb -x cperf_*.deb deb")


class Installed:
    """What must work under each `prefix`."""

    def project(self):
        folder = pathlib.Path(tempfile.mkdtemp(dir=HOME))
        for name in "sum.c", "sum_cxx.cc":
            shutil.copy(PROGRAMS / "sum.c", folder / name)
        hand_over(folder)
        return folder

    def shell(self, script, folder=HOME):
        return shell(script, folder, self.prefix)

    def test_the_main_job(self):
        done = self.shell(
            "cperf -bench 'Varints/samples=2000$//loop' -counters cycles,instructions -benchtime 9x"
        )
        (result,) = results(done.stdout)
        self.assertGreater(result.values["instructions/op"], 2000)
        self.assertTrue({"cycles/op", "est-cycles/op"} & set(result.values))

    def test_explain_builds_with_the_installed_header_and_library(self):
        command = "cperf explain -v -benchtime 5ms -cc 'gcc -O2' -cc 'gcc -O3' sum.c"
        done = self.shell(command, self.project())
        self.assertIn(f"{self.prefix}/include", done.stderr)
        self.assertIn(f"{self.prefix}/lib/libcperf.a", done.stderr)
        self.assertIn("vectorized", done.stdout)

    def test_the_helper_programs_run(self):
        self.assertTrue(results(self.shell("cperf exec -- true").stdout))
        self.assertIn("Usage:", self.shell("cperf http -help").stdout)

    def test_doctor_verifies_the_sampled_stacks(self):
        done = self.shell("cperf doctor -verify || true")
        self.assertRegex(done.stdout, r"a call tree, sampled .* ok\n")

    def test_a_google_benchmark_suite_builds_through_pkg_config(self):
        folder = self.project()
        shutil.copy(PROGRAMS / "gbench" / "own_main.cc", folder)
        command = "g++ own_main.cc $(pkg-config --cflags --libs cperf-gbench)"
        done = self.shell(f"eval {command} && ./a.out 3 --benchmark_min_time=9x", folder)
        self.assertEqual(results(done.stdout)[0][:2], ("BenchmarkSize/3", 9))

    def test_c_and_cxx_build_through_pkg_config(self):
        for language, (name, command) in BUILD_SYSTEMS.items():
            with self.subTest(language):
                folder = self.project()
                (folder / name).write_text(manual.example("install", language))
                self.shell(command, folder)
                done = self.shell("out/sum -benchtime 9x && out/sum_cxx -benchtime 9x", folder)
                self.assertEqual([r.values["allocs/op"] for r in results(done.stdout)], [0, 0])
                self.assertNotIn("optimization", done.stderr)

    def test_man_finds_both_pages(self):
        for section, word in (1, "-fail-above"), (3, "CPERF_LOOP"):
            done = self.shell(f"man --warnings=w {section} cperf")
            self.assertEqual(done.stderr, "")
            self.assertIn(word, done.stdout)


class FromAClone(Installed, unittest.TestCase):
    prefix = HOME / "my prefix"

    def test_neither_compiler_warns(self):
        for compiler in "gcc", "clang":
            self.assertEqual((HOME / f"{compiler}.log").read_text(), "")


class FromTheTarball(Installed, unittest.TestCase):
    prefix = HOME / "tarball"


class FromTheDebianPackage(Installed, unittest.TestCase):
    prefix = HOME / "deb" / "usr"

    def test_it_depends_on_what_it_loads(self):
        depends = shell("dpkg-deb -f cperf_*.deb Depends").stdout
        for package in "libpfm4", "libcurl4", "libsnappy1v5":
            self.assertIn(package, depends)

    def test_lintian_objects_only_to_the_default_maintainer(self):
        tags = "bogus-mail-host,bogus-mail-host-in-debian-changelog"
        shell(f"lintian --fail-on error,warning --suppress-tags {tags} cperf_*.deb")
