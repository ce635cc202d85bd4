/* The probes, and the file that keeps their results. */
#include "base/file.h"
#include "base/memory.h"
#include "counters/model/probe/load.h"
#include "tests/unit.h"

#include <glob.h>
#include <math.h>
#include <unistd.h>

static struct core_constants load(void)
{
    struct core_constants constants;
    struct error err;
    if (!constants_fetch(&constants, &err)) {
        print_message("%s\n", err.text);
        skip();
    }
    return constants;
}

TEST(results_are_kept_until_the_file_is_damaged)
{
    char home[] = "/tmp/cperf-home-XXXXXX";
    assert_non_null(mkdtemp(home));
    setenv("XDG_CACHE_HOME", home, 1);
    struct core_constants first = load(), second = load();
    assert_memory_equal(first.miss_interval, second.miss_interval, sizeof first.miss_interval);

    glob_t files;
    struct buffer bytes = {0};
    struct error err;
    char *pattern = xprintf("%s/cperf/cpu-*", home);
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 1);
    char *path = files.gl_pathv[0];
    assert_true(file_read(path, SIZE_MAX / 2, &bytes, &err));
    memset(bytes.data + offsetof(struct core_constants, window), 0xff, sizeof first.window);
    assert_true(file_write(path, bytes.data, bytes.size, &err));

    first = load();
    assert_in_range(first.window, 1, MAX_WINDOW);
    second = load();
    assert_memory_equal(first.miss_interval, second.miss_interval, sizeof first.miss_interval);

    unlink(path);
    *strrchr(path, '/') = '\0';
    rmdir(path);
    assert_int_equal(rmdir(home), 0);
    globfree(&files);
    buffer_free(&bytes);
    free(pattern);
}

TEST(a_folder_that_cannot_be_written_costs_only_the_probes)
{
    setenv("XDG_CACHE_HOME", "/dev/null/cache", 1);
    struct core_constants constants = load();
    assert_true(constants.cycle_ns > 0);
    for (size_t i = 0; i < OP_COUNT; i++) {
        assert_true(isfinite(constants.costs[i].latency) && constants.costs[i].latency >= 0);
        assert_true(isfinite(constants.costs[i].interval) && constants.costs[i].interval >= 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_kept_until_the_file_is_damaged),
        cmocka_unit_test(a_folder_that_cannot_be_written_costs_only_the_probes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
