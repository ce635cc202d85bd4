"""One suite against Debian's libbenchmark and against cperf; and the ways to build with CMake."""

import functools
import json
import tempfile

from gbench import start, suite
from support import BUILD, PROGRAMS, ROOT, Case, build, cperf, results, run

CPERFS_OWN = {"B/op", "allocs/op"}
TIMES = {"real_time", "cpu_time", "cpu_coefficient", "real_coefficient", "rms", "iterations"}
RATES = {"bytes_per_second", "items_per_second", "rate", "rate_a_thread", "rate_invariant"}
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}


def both():
    real = build("gbench/wide.cc", cc="g++ -O2", link=["-lbenchmark"], harness=False)
    return real, suite("wide")


@functools.cache
def documents():
    with tempfile.NamedTemporaryFile("r") as out:
        found = []
        for binary in both():
            start(binary, "--benchmark_min_time=0.005", f"--benchmark_out={out.name}")
            with open(out.name) as written:
                found.append(written.read())
        return found


def pairs():
    real, ours = (json.loads(text)["benchmarks"] for text in documents())
    return list(zip(real, ours, strict=True))


def without_time(entry, key):
    """What a counter comes to for one iteration, which the length of the run does not change."""
    name = entry["run_name"]
    clock = "real_time" if "real_time" in name or "manual_time" in name else "cpu_time"
    seconds = entry[clock] * SECONDS[entry["time_unit"]]
    if key in RATES:
        return entry[key] * seconds
    if key == "seconds":
        return entry[key] / seconds
    return entry[key] / entry["iterations"] if key.startswith("total") else entry[key]


class AgainstTheLibrary(Case):
    def test_the_lists_are_equal(self):
        for pattern in ("", "all", "threads:[23]$", "-BM_", "^(range|dense)/"):
            words = ["--benchmark_list_tests=true", f"--benchmark_filter={pattern}"]
            real, ours = (run(binary, *words).stdout for binary in both())
            self.assertEqual(ours, real)
            self.assertTrue(real)

    def test_entries_have_the_same_keys_in_the_same_order_and_the_same_words(self):
        self.assertEqual(len(pairs()), 103)
        for real, ours in pairs():
            self.assertEqual([key for key in ours if key not in CPERFS_OWN], list(real))
            for key, value in real.items():
                if not isinstance(value, float) and key != "iterations":
                    self.assertEqual(ours[key], value, (real["name"], key))

    def test_counters_and_rates_are_equal(self):
        compared = 0
        for real, ours in pairs():
            for key, value in real.items():
                if isinstance(value, float) and key not in TIMES and "time_unit" in real:
                    known = without_time(real, key)
                    self.assertAlmostEqual(
                        without_time(ours, key), known, delta=abs(known) * 1e-6, msg=(real, key)
                    )
                    compared += 1
        self.assertEqual(compared, 188)

    def test_manual_times_their_fits_and_fixed_iterations_are_equal(self):
        for real, ours in pairs():
            if "manual_time" in real["name"] and "rms" not in real:
                key = "real_time" if "real_time" in real else "real_coefficient"
                self.assertAlmostEqual(ours[key] / real[key], 1, msg=real["name"])
            if "iterations:" in real["name"]:
                self.assertEqual(ours["iterations"], real["iterations"])

    def test_cpu_time_has_a_helper_thread_only_as_process_time_and_never_a_pause(self):
        thread, process = (pair for pair in pairs() if "BM_Helper" in pair[0]["name"])
        for side in (0, 1):
            self.assertLess(thread[side]["cpu_time"], 0.9e6)
            self.assertBetween(process[side]["cpu_time"], 1e6, 2.5e6)

    def test_the_context_is_the_librarys(self):
        real, ours = (json.loads(text)["context"] for text in documents())
        self.assertEqual(set(ours) - set(real), {"cperf"})
        for key in ("host_name", "num_cpus", "caches", "cpus"):
            self.assertEqual(ours[key], real[key])

    def test_stored_results_compare_with_cperfs(self):
        stored = cperf("convert", "gbench", self.write("real.json", documents()[0])).stdout
        live = start(suite("wide"), "-benchtime", "10x", "-count", "1").stdout
        units = {r.name: set(r.values) - CPERFS_OWN for r in results(live)}
        self.assertEqual(units, {r.name: set(r.values) for r in results(stored)})


class Installed(Case):
    def setUp(self):
        super().setUp()
        self.prefix = self.dir / "a prefix"
        run("make", "-C", ROOT, f"BUILD={BUILD}", "-o", "all", "install", f"PREFIX={self.prefix}")

    def check(self, binary):
        done = start(binary, "--benchmark_filter=^Ten$", "--benchmark_min_time=9x")
        self.assertEqual([r[:2] for r in results(done.stdout)], [("BenchmarkTen", 9)])

    def cmake(self, finding, target, *words):
        self.write(
            "project/CMakeLists.txt",
            f"cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\n{finding}\n"
            f'add_executable(bench "{PROGRAMS}/gbench/edges.cc")\n'
            f"target_link_libraries(bench {target})\n",
        )
        run("cmake", "-S", self.dir / "project", "-B", self.dir / "out", *words)
        run("cmake", "--build", self.dir / "out")
        self.check(self.dir / "out" / "bench")

    def test_pkg_config(self):
        line = 'eval "c++ \\"$1\\" $(pkg-config --cflags --libs cperf-gbench) -o bench"'
        env = {"PKG_CONFIG_PATH": self.prefix / "lib" / "pkgconfig"}
        run("sh", "-c", line, "sh", PROGRAMS / "gbench" / "edges.cc", env=env, cwd=self.dir)
        self.check(self.dir / "bench")

    def test_find_package_cperf_leaves_the_real_library_to_be_found(self):
        finding = "find_package(cperf REQUIRED)\nfind_package(benchmark REQUIRED)"
        self.cmake(finding, "cperf::benchmark_main", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        cache = (self.dir / "out" / "CMakeCache.txt").read_text()
        self.assertIn("benchmark_DIR:PATH=/usr/lib/", cache)

    def test_find_package_benchmark(self):
        folder = f"-Dbenchmark_DIR={self.prefix}/lib/cmake/cperf/benchmark"
        self.cmake("find_package(benchmark 1.5 REQUIRED)", "benchmark::benchmark_main", folder)

    def test_fetch_content(self):
        finding = "include(FetchContent)\nFetchContent_Declare(benchmark URL absent.tar)\n"
        folder = f"-DFETCHCONTENT_SOURCE_DIR_BENCHMARK={self.prefix}/lib/cmake/cperf/benchmark"
        self.cmake(
            finding + "FetchContent_MakeAvailable(benchmark)", "benchmark::benchmark_main", folder
        )

    def test_a_link_in_place_of_the_submodule(self):
        (self.dir / "project").mkdir()
        (self.dir / "project" / "vendored").symlink_to(self.prefix / "lib/cmake/cperf/benchmark")
        self.cmake("add_subdirectory(vendored)", "benchmark_main")
