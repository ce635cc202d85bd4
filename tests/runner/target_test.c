/* What every type of target gets from target.c, shown on a made-up type. */
#include "runner/target/target.h"
#include "tests/unit.h"

/* An op takes as many nanoseconds as its batch has ops. */
static bool run_made_up(struct target *target, uint64_t ops, uint32_t flags,
                        struct wire_batch *batch, struct error *err)
{
    (void)flags;
    batch->stop_ns = batch->timed_ns = ops * ops;
    result_set(&target->latest, "ns/op", (double)ops);
    result_set(&target->latest, "ops/s", 1e9 / (double)ops);
    result_set(&target->latest, "peak-RSS-bytes", (double)ops);
    notes_add(&target->latest.notes, "a batch of %d", (int)ops);
    return target_attach(target, 1, err);
}

static bool count_attachment(void *count, pid_t pid, struct error *err)
{
    (void)pid, (void)err;
    return ++*(int *)count;
}

static double value_of(const struct result *result, const char *unit)
{
    double value = -1;
    result_get(result, unit, &value);
    return value;
}

TEST(a_result_has_the_means_the_peak_and_the_notes_of_the_kept_batches)
{
    const struct program program = {.type = &(struct target_type){.run = run_made_up}};
    const struct job job = {&program, &(struct benchmark){0}, &(struct run_options){0},
                            .threads = 1};
    int attachments = 0;
    const struct launch launch = {
        .observers = {{.state = &attachments, .attach = count_attachment}}, .observer_count = 1};
    const uint64_t sizes[] = {100, 30, 10};
    struct target target;
    struct result result = {0};
    struct error err;
    assert_true(target_open(&target, &job, &launch, &err));
    for (size_t i = 0; i < 3; i++) {
        struct wire_batch batch;
        assert_true(target_run(&target, sizes[i], 0, &batch, &err));
        target_record(&target, &batch, i > 0);
    }
    assert_true(target_finish(&target, &result, &err));
    target_close(&target);

    assert_int_equal(attachments, 3);
    assert_int_equal(result.iterations, 40);
    assert_true(value_of(&result, "ns/op") == 1000.0 / 40);
    assert_in_range((uint64_t)value_of(&result, "ops/s"), 39999999, 40000000);
    assert_true(value_of(&result, "peak-RSS-bytes") == 30);
    assert_int_equal(result.notes.count, 2);
    assert_false(notes_has(&result.notes, "a batch of 100"));
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_has_the_means_the_peak_and_the_notes_of_the_kept_batches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
