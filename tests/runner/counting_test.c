/* What the runner makes of counts, on machines that the fake kernel stands in for. */
#include "runner/instruments/counting/tally.h"
#include "tests/counters/fake_machines.h"
#include "tests/unit.h"

#include <unistd.h>

static double value_of(const struct result *result, const char *unit)
{
    double value = -1;
    result_get(result, unit, &value);
    return value;
}

TEST(a_job_on_a_hybrid_cpu_keeps_to_one_core_type)
{
    fake_alder_lake();
    const struct run_options options = {.pin = NOT_PINNED};
    struct job job = {.program =
                          &(struct program){.type = &(struct target_type){.has_harness = true}},
                      .options = &options,
                      .threads = 8,
                      .cpus = fake.affinity};
    struct instrument counting = {0};
    struct error err;
    assert_int_equal(counting_instrument(&options, &counting, &err), INSTRUMENT_OK);
    assert_true(counting.begin(counting.state, &job, &err));
    assert_int_equal(CPU_COUNT(&job.cpus), 6);
    assert_int_equal(job.threads, 6);

    CPU_ZERO(&job.cpus);
    CPU_SET(6, &job.cpus);
    assert_true(counting.begin(counting.state, &job, &err));
    assert_true(CPU_ISSET(6, &job.cpus));
    counting.free(counting.state);
}

static int runs;

/* This process, as if it did ten operations. */
static bool run_running(struct target *target, uint64_t ops, uint32_t flags,
                        struct wire_batch *batch, struct error *err)
{
    (void)ops, (void)flags;
    *batch = (struct wire_batch){.iterations = 10, .cpu_ns = 5000, .page_faults = 70};
    return ++runs < 100 && target_attach(target, getpid(), err);
}

/* Returns the runs that it took. */
static int count_running(const char *events, cpu_set_t cpus, int later_refusal,
                         struct result *result, struct buffer *sources)
{
    const struct run_options options = {
        .benchtime.iterations = 10, .pin = NOT_PINNED, .counters.events = events};
    const struct program program = {.type =
                                        &(struct target_type){.foreign = true, .run = run_running}};
    struct job job = {&program, &(struct benchmark){0}, &options, 1, cpus};
    struct instruments instruments;
    struct error err;
    assert_int_equal(instruments_make(&instruments, &options, &err), INSTRUMENT_OK);
    assert_true(instruments_begin(&instruments, &job, &err));
    fake.refusal = later_refusal;
    fake.others_affinity = cpus;
    runs = 0;
    assert_true(target_pass(&job, instruments_observe(&instruments), options.benchtime, &err));
    assert_true(instruments_report(&instruments, &(struct timing){.iterations = 10}, result, &err));
    for (size_t i = 0; i < result->count; i++)
        buffer_printf(sources, "# source %s: %s\n", result->values[i].unit,
                      result->values[i].source);
    instruments_free(&instruments);
    assert_int_equal(fake_still_open(), 0);
    return runs;
}

TEST(counts_on_an_efficiency_core_say_so)
{
    fake_alder_lake();
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(6, &cpus);
    struct result result = {0};
    struct buffer sources = {0};
    assert_int_equal(count_running("default,r1,r2,r3,r4", cpus, 0, &result, &sources), 2);
    assert_true(value_of(&result, "instructions/op") == 2.0 * TRIAL_TRIPS / 10);
    assert_true(value_of(&result, "branch-misses/op") == 20);
    assert_true(value_of(&result, "insn/cycle") == 2);
    assert_contains(buffer_text(&sources), "# source r1/op: pmu user cpu_atom\n");
    result_free(&result);
    buffer_free(&sources);
}

TEST(work_on_both_core_types_is_summed_where_the_event_means_the_same)
{
    fake_alder_lake();
    struct result result = {0};
    struct buffer sources = {0};
    assert_int_equal(count_running("instructions,rc0,faults", fake.affinity, 0, &result, &sources),
                     1);
    assert_int_equal(result.count, 2);
    assert_true(value_of(&result, "instructions/op") == 2.0 * TRIAL_TRIPS / 10);
    assert_true(value_of(&result, "faults/op") == TRIAL_TRIPS / 10.0);
    assert_contains(buffer_text(&sources), "instructions/op: pmu user cpu_core+cpu_atom\n");
    assert_contains(result.notes.items[0].text, "rc0/op is left out: the work may run on several");
    result_free(&result);
    buffer_free(&sources);
}

TEST(a_command_on_a_hybrid_cpu_runs_where_it_would_have)
{
    fake_alder_lake();
    const struct run_options options = {.pin = NOT_PINNED};
    const struct program program = {.type = &(struct target_type){.fresh_process = true}};
    struct job job = {.program = &program, .options = &options, .cpus = fake.affinity};
    struct instrument counting = {0};
    struct error err;
    assert_int_equal(counting_instrument(&options, &counting, &err), INSTRUMENT_OK);
    assert_true(counting.begin(counting.state, &job, &err));
    assert_int_equal(CPU_COUNT(&job.cpus), FAKE_CPUS);
    counting.free(counting.state);
}

TEST(a_name_does_not_displace_a_unit_of_the_result)
{
    fake_skylake();
    struct result result = {0};
    struct buffer sources = {0};
    result_set(&result, "own/op", 5);
    count_running("cpu/event=0xc0,name=own/", fake.affinity, 0, &result, &sources);
    assert_true(value_of(&result, "own/op") == 5);
    assert_contains(result.notes.items[0].text, "name=own is left out");
    result_free(&result);
    buffer_free(&sources);
}

TEST(a_process_that_refuses_events_still_gives_its_usage)
{
    fake_reset();
    struct result result = {0};
    struct buffer sources = {0};
    assert_int_equal(count_running("cycles,faults", fake.affinity, EACCES, &result, &sources), 1);
    assert_int_equal(result.count, 1);
    assert_true(value_of(&result, "faults/op") == 7);
    assert_string_equal(buffer_text(&sources), "# source faults/op: rusage user+kernel\n");
    result_free(&result);
    buffer_free(&sources);
}

TEST(traced_instructions_say_their_cpu_and_give_an_estimated_ratio)
{
    const struct counter_options options = {.events = "cycles,instructions",
                                            .source = SOURCE_MODEL};
    struct tally tally = {0};
    struct result result = {0};
    struct error err;
    assert_true(tally_init(&tally, &options, &err));
    assert_true(tally_plan(&tally, tally_find_pmu(&tally, NULL, false), &err));
    tally_take_usage(&tally, &(struct amounts){.of[AMOUNT_CPU_NS] = 100}, 2.5);
    tally_take_traced(&tally, &(struct trace_result){.instructions = 900});
    tally_report(&tally, &result);
    assert_true(value_of(&result, "est-insn/cycle") == 3.6);
    assert_true(value_of(&result, "est-cycles/op") == 250);
    assert_true(value_of(&result, "instructions/op") == 900);
    assert_string_equal(result.values[1].source, "tracer user fixed-cpu");
    result_free(&result);
    tally_free(&tally);
}

TEST(a_cpu_time_of_nothing_is_left_out_but_no_faults_are_a_count)
{
    const struct counter_options options = {.events = "cycles,task-clock,page-faults",
                                            .source = SOURCE_MODEL};
    struct tally tally = {0};
    struct result result = {0};
    struct error err;
    assert_true(tally_init(&tally, &options, &err));
    assert_true(tally_plan(&tally, tally_find_pmu(&tally, NULL, false), &err));
    tally_forgo_groups(&tally, "this test wants getrusage");
    tally_take_usage(&tally, &(struct amounts){0}, 2.5);
    tally_report(&tally, &result);
    assert_int_equal(result.count, 1);
    assert_true(value_of(&result, "page-faults/op") == 0);
    result_free(&result);
    tally_free(&tally);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_on_a_hybrid_cpu_keeps_to_one_core_type),
        cmocka_unit_test(counts_on_an_efficiency_core_say_so),
        cmocka_unit_test(work_on_both_core_types_is_summed_where_the_event_means_the_same),
        cmocka_unit_test(a_command_on_a_hybrid_cpu_runs_where_it_would_have),
        cmocka_unit_test(a_name_does_not_displace_a_unit_of_the_result),
        cmocka_unit_test(a_process_that_refuses_events_still_gives_its_usage),
        cmocka_unit_test(traced_instructions_say_their_cpu_and_give_an_estimated_ratio),
        cmocka_unit_test(a_cpu_time_of_nothing_is_left_out_but_no_faults_are_a_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
