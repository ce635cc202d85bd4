/* The timeline's charts and memory map, from made-up samples. */
#include "base/clock.h"
#include "base/memory.h"
#include "report/timeline.h"
#include "tests/unit.h"

TEST(mappings_are_sorted_by_their_use)
{
    char smaps[] = "5500a000-5500b000 r-xp 00001000 fe:00 41    /opt/my tools/a-b\nRss: 1 kB\n"
                   "5500b000-5500c000 ---p 00002000 fe:00 41    /opt/my tools/a-b\nRss: 0 kB\n"
                   "5500c000-5500d000 rw-p 00000000 00:00 0 \nRss: 2 kB\nAnonymous: 2 kB\n"
                   "56000000-56021000 rw-p 00000000 00:00 0     [heap]\nRss: 4 kB\nPss: 4 kB\n"
                   "70021000-74000000 ---p 00000000 00:00 0 \nRss: 0 kB\n"
                   "74000000-74021000 rw-p 00000000 00:00 0 \nRss: 8 kB\n"
                   "7a000000-7a001000 ---p 00000000 00:00 0 \nRss: 0 kB\n"
                   "7a001000-7a801000 rw-p 00000000 00:00 0 \nRss: 16 kB\n"
                   "7a801000-7a802000 ---p 00000000 00:00 0 \nRss: 0 kB\n"
                   "7a802000-7c000000 rw-p 00000000 00:00 0 \nRss: 128 kB\n"
                   "7d000000-7d100000 rw-s 00000000 00:01 7     /dev/zero (deleted)\nRss: 32 kB\n"
                   "7ffc0000-7ffd0000 rw-p 00000000 00:00 0     [stack]\nRss: 64 kB";
    FILE *stream = fmemopen(smaps, strlen(smaps), "r");
    struct memory_map map = {0};
    memory_map_add(&map, stream);
    fclose(stream);
    assert_int_equal(map.bytes[MEMORY_FILES], 1024);
    assert_int_equal(map.bytes[MEMORY_HEAP], 4 * 1024);
    assert_int_equal(map.bytes[MEMORY_ANONYMOUS], (2 + 8 + 32 + 128) * 1024);
    assert_int_equal(map.bytes[MEMORY_STACKS], (16 + 64) * 1024);
}

/* One thread that is always busy, and 1 MiB but for one sample of 48. */
static char *draw_spike(uint64_t samples, uint64_t spike)
{
    struct timeline timeline = {0};
    for (uint64_t i = 1; i <= samples; i++) {
        uint64_t ns = i * 10 * MILLISECOND;
        *ARRAY_PUSH(timeline.moments, timeline.count) =
            (struct moment){ns, ns, (i == spike ? 48U : 1U) << 20, 1};
    }
    struct buffer out = {0};
    timeline_draw(&timeline, &out);
    free(timeline.moments);
    return buffer_take(&out);
}

TEST(a_spike_of_one_sample_is_drawn_where_it_was)
{
    char *chart = draw_spike(640, 25);
    assert_contains(chart, "48.0 MiB |  █   ");
    assert_contains(chart, " 0 |▁▁█▁▁▁");
    assert_contains(chart, "100% |██████");
    assert_contains(chart, " 6.400 s\n");
    free(chart);
}

TEST(a_few_samples_are_stretched_over_the_chart)
{
    char *chart = draw_spike(16, 2);
    assert_contains(chart, "48.0 MiB |    ████   ");
    free(chart);
    chart = draw_spike(1, 1);
    assert_contains(chart, "100% |██████");
    free(chart);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_are_sorted_by_their_use),
        cmocka_unit_test(a_spike_of_one_sample_is_drawn_where_it_was),
        cmocka_unit_test(a_few_samples_are_stretched_over_the_chart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
