/* How the sampler opens its events and rings, on machines that the fake kernel stands in for. */
#include "pprof/sample/ring.h"
#include "pprof/sample/sampler.h"
#include "tests/counters/fake_machines.h"
#include "tests/unit.h"

#include <unistd.h>

enum { TARGET = 77, MS = 1000000 };

static struct sampler *attached(const char *event, uint64_t hz)
{
    struct error err;
    struct sampler *sampler = sampler_new(&(struct sampling){.event = event, .hz = hz}, &err);
    if (!sampler ||
        !sampler_attach(sampler, TARGET, ATTACH_BEFORE_EXEC, &fake.others_affinity, &err))
        fail_msg("%s", err.text);
    return sampler;
}

/* The target's events that take stacks, or else those that take bare samples. */
static size_t find_events(bool with_stacks, struct fake_event **last)
{
    size_t count = 0;
    *last = fake.events;
    EACH_OPEN(e)
        if (e->attr.freq && (e->attr.sample_stack_user > 0) == with_stacks) {
            *last = e;
            count++;
        }
    return count;
}

static void put_sample(const struct fake_event *event, uint64_t weight)
{
    struct perf_event_mmap_page *ring = fake.events[event->ring_fd].ring;
    struct {
        struct perf_event_header header;
        struct record_stamp stamp;
        uint64_t weight, no_registers, no_stack;
    } record = {{PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, sizeof record}, .weight = weight};
    if (!event->attr.sample_stack_user)
        record.header.size = offsetof(typeof(record), no_registers);
    memcpy((char *)ring + getpagesize() + ring->data_head, &record, record.header.size);
    ring->data_head += record.header.size;
}

/* Ends 100 ms of sampling, and holds the profile's comments against a text. */
static void assert_finished(struct sampler *sampler, const char *words, bool present)
{
    struct strings warnings = {0};
    struct buffer all = {0};
    sampler_keep(sampler);
    sampler_commit(sampler, "BenchmarkA", 1, 100 * MS);
    struct profile *profile = sampler_finish(sampler, &warnings);
    for (size_t i = 0; i < profile->comments.count; i++)
        buffer_printf(&all, "%s\n", profile->comments.items[i]);
    if ((strstr(buffer_text(&all), words) != NULL) != present)
        fail_msg("\"%s\" in \"%s\"", words, all.data);
    buffer_free(&all);
    strings_free(&warnings);
    profile_free(profile);
    sampler_free(sampler);
    assert_int_equal(fake_still_open(), 0);
}

static void allow_cpus(size_t count)
{
    CPU_ZERO(&fake.others_affinity);
    for (size_t cpu = 0; cpu < count; cpu++)
        CPU_SET(cpu, &fake.others_affinity);
}

TEST(samples_are_precise_only_when_asked)
{
    struct error err;
    fake_skylake();
    assert_finished(attached(NULL, 0), "cycles, user+kernel, at 1000 Hz, precise_ip 0", true);
    assert_finished(attached("cycles:pp", 0), "precise_ip 2", true);
    assert_finished(attached("cycles:p", 0), "callers may be wrong", true);
    fake.max_precision = 1;
    assert_null(sampler_new(&(struct sampling){.event = "cycles:pp"}, &err));
    assert_contains(err.text, "drop a p");
}

TEST(cycles_that_miss_the_kernel_say_how_much_time_they_cover)
{
    for (uint64_t user_ms = 30; user_ms < 100; user_ms += 60) {
        struct fake_event *cycles, *clock;
        fake_skylake();
        fake.kernel_refusal = EACCES;
        struct sampler *sampler = attached(NULL, 0);
        assert_int_equal(find_events(true, &cycles), find_events(false, &clock));
        for (int i = 0; i < 100; i++)
            put_sample(cycles, 12345);
        put_sample(clock, user_ms * MS);
        assert_finished(sampler, user_ms == 30 ? "cover 30% of the time" : "cover", user_ms == 30);
    }
}

TEST(rings_are_only_for_online_cpus_that_the_target_may_use)
{
    /* Without privilege, 8 MiB and 516 KiB for each online CPU may be locked. */
    static const struct {
        const char *online;
        size_t online_count, allowed, events, stack_kib;
    } cases[] = {{"0-1", 2, 240, 2, 63}, {"0-63", 64, 1, 1, 63}, {"0-63", 64, 64, 64, 32}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fake_event *event;
        fake_skylake();
        fake_file("/sys/devices/system/cpu/online", cases[i].online);
        fake.lockable = (8192 + 516 * cases[i].online_count) << 10;
        allow_cpus(cases[i].allowed);
        struct sampler *sampler = attached("cpu-clock", 0);
        assert_int_equal(find_events(true, &event), cases[i].events);
        assert_int_equal(event->attr.sample_stack_user >> 10, cases[i].stack_kib);
        sampler_free(sampler);
    }
}

TEST(work_that_leaves_its_cpus_is_reported)
{
    fake_skylake();
    allow_cpus(2);
    assert_finished(attached(NULL, 0), "was not sampled", false);
    struct sampler *sampler = attached(NULL, 0);
    allow_cpus(8);
    assert_finished(sampler, "75% of the CPU time was not sampled", true);
}

TEST(a_limit_that_the_kernel_lowers_later_lowers_the_rate)
{
    struct error err;
    struct fake_event *event;
    fake_skylake();
    struct sampler *sampler = attached(NULL, 5000);
    sampler_detach(sampler);
    fake.max_rate = 750;
    assert_true(sampler_attach(sampler, TARGET, ATTACH_BEFORE_EXEC, &fake.affinity, &err));
    assert_int_equal(find_events(true, &event), FAKE_CPUS);
    assert_int_equal(event->attr.sample_freq, 750);
    assert_finished(sampler, "sampled at 750 Hz, the most", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_are_precise_only_when_asked),
        cmocka_unit_test(cycles_that_miss_the_kernel_say_how_much_time_they_cover),
        cmocka_unit_test(rings_are_only_for_online_cpus_that_the_target_may_use),
        cmocka_unit_test(work_that_leaves_its_cpus_is_reported),
        cmocka_unit_test(a_limit_that_the_kernel_lowers_later_lowers_the_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
