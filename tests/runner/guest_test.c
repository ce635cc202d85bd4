/* Counting in a KVM guest, whose virtual PMU slows work that switches often. */
#include "runner/instruments/instrument.h"
#include "tests/counters/fake_machines.h"
#include "tests/unit.h"

static uint64_t switches; /* in a second */

static bool run_for_a_second(struct target *target, uint64_t ops, uint32_t flags,
                             struct wire_batch *batch, struct error *err)
{
    (void)flags;
    *batch = (struct wire_batch){
        .iterations = ops, .timed_ns = 1000000000, .context_switches = switches};
    return target_attach(target, 77, err);
}

/* For each of three result lines, "r" if counters rode on its timed pass, else "-". */
static void assert_rides(const char *events, const char *expected)
{
    const struct run_options options = {
        .benchtime.iterations = 1, .pin = NOT_PINNED, .counters.events = events};
    const struct program program = {
        .type = &(struct target_type){.fresh_process = true, .run = run_for_a_second}};
    struct job job = {&program, &(struct benchmark){0}, &options, 1, fake.affinity};
    struct instruments instruments;
    struct error err;
    assert_int_equal(instruments_make(&instruments, &options, &err), INSTRUMENT_OK);
    assert_true(instruments_begin(&instruments, &job, &err));
    for (; *expected; expected++) {
        struct result result = {0};
        struct launch launch = instruments_observe(&instruments);
        assert_int_equal(launch.observer_count, *expected == 'r');
        assert_true(target_pass(&job, launch, options.benchtime, &err));
        assert_true(
            instruments_report(&instruments, &(struct timing){.iterations = 1}, &result, &err));
        assert_int_equal(result.count, 1);
        result_free(&result);
    }
    instruments_free(&instruments);
}

TEST(the_pmu_rides_on_the_timed_pass_only_once_the_work_is_seen_not_to_block)
{
    fake_kvm_guest();
    switches = 20;
    assert_rides("cycles", "-rr");
    switches = 5000;
    assert_rides("cycles", "---");
    assert_rides("faults", "rrr");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pmu_rides_on_the_timed_pass_only_once_the_work_is_seen_not_to_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
