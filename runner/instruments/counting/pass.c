/* The observer that counts a target, and measures what its edges cost. */
#include "runner/instruments/counting/pass.h"

#include "base/clock.h"
#include "base/memory.h"
#include "counters/pmu/kernel.h"
#include "runner/target/worker.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { PROBED_PAUSES = 64 };

/* A switch costs a virtual PMU some tens of microseconds, so these stay under 1% of the time. */
#define SELDOM_NS (10 * MILLISECOND)

_Static_assert(sizeof(struct reading) <= WIRE_COUNTER_WORDS * sizeof(uint64_t),
               "a batch holds a whole reading");

static void open_on(struct counting_pass *pass, pid_t task, enum group_start start)
{
    size_t first = pass->group_count;
    const struct pmu *pmu = pass->pmu;
    for (size_t i = 0; i < pass->core_types; i++, pmu = pmu->next) {
        struct group group;
        if (!group_open(&group, &pass->members, pmu->type, task, start)) {
            if (errno != ESRCH) /* a thread that has just ended does no more work */
                pass->refusal = errno;
            while (pass->group_count > first)
                group_close(&pass->groups[--pass->group_count]);
            return;
        }
        *ARRAY_PUSH(pass->groups, pass->group_count) = group;
    }
}

/* The whole list is taken first: a thread that starts later inherits a group, and needs none. */
static void open_on_threads(struct counting_pass *pass, pid_t pid)
{
    char *folder = xprintf("/proc/%d/task", pid);
    struct strings threads = {0};
    kernel_list(folder, &threads);
    for (size_t i = 0; i < threads.count && !pass->refusal; i++)
        open_on(pass, (pid_t)strtol(threads.items[i], NULL, 10), START_NOW);
    strings_free(&threads);
    free(folder);
}

static bool open_groups(void *state, pid_t pid, struct error *err)
{
    (void)err;
    struct counting_pass *pass = state;
    if (pass->group_index != NO_GROUP && pass->job->program->type->foreign)
        open_on_threads(pass, pid);
    else if (pass->group_index != NO_GROUP)
        open_on(pass, pid, START_AT_EXEC);
    return true;
}

static void add_reading(struct counting_pass *pass, const struct reading *reading, bool whole,
                        struct amounts *amounts)
{
    pass->incomplete |= !whole;
    for (size_t i = 0; whole && i < pass->members.count; i++)
        amounts->of[AMOUNT_MEMBERS + i] += (double)reading->values[i];
}

/* A harness reads the group at the edges of its loop. Any other's groups serve just one batch. */
static struct amounts amounts_of(struct counting_pass *pass, const struct wire_batch *batch)
{
    struct amounts amounts = {{
        [AMOUNT_CPU_NS] = (double)batch->cpu_ns,
        [AMOUNT_PAGE_FAULTS] = (double)batch->page_faults,
        [AMOUNT_CONTEXT_SWITCHES] = (double)batch->context_switches,
    }};
    struct reading reading;
    if (!pass->group_count && !pass->refusal)
        pass->refusal = ESRCH;
    if (pass->job->program->type->has_harness) {
        memcpy(&reading, batch->counters, sizeof reading);
        add_reading(pass, &reading,
                    batch->counter_words == READING_HEADER_WORDS + pass->members.count &&
                        reading_is_whole(&reading),
                    &amounts);
        return amounts;
    }
    for (size_t i = 0; i < pass->group_count; i += pass->core_types)
        add_reading(pass, &reading, groups_read_sum(&pass->groups[i], pass->core_types, &reading),
                    &amounts);
    counting_pass_close(pass);
    return amounts;
}

static bool probe(struct counting_pass *pass, struct target *target, uint64_t iterations,
                  uint32_t flags, struct amounts *median, struct error *err)
{
    struct amounts probes[EDGE_PROBES];
    for (size_t i = 0; i < EDGE_PROBES; i++) {
        struct wire_batch batch;
        if (!target_run(target, iterations, flags, &batch, err))
            return false;
        probes[i] = amounts_of(pass, &batch);
    }
    *median = amounts_median(probes);
    return true;
}

/* Coming first, this also takes the page faults of the harness's own code. */
static bool probe_start_and_stop(void *state, struct target *target, struct error *err)
{
    struct counting_pass *pass = state;
    if (pass->group_count > 0)
        worker_share(target, WIRE_SLOT_COUNTERS, pass->groups[0].fds[0]);
    return probe(pass, target, 0, 0, &pass->sums.start_and_stop, err);
}

static void add_batch(void *state, const struct wire_batch *batch, bool kept)
{
    struct counting_pass *pass = state;
    if (!kept && !pass->job->program->type->has_harness)
        counting_pass_close(pass);
    if (!kept)
        return;
    struct amounts amounts = amounts_of(pass, batch);
    amounts_add(&pass->sums.counted, &amounts, 1);
    pass->sums.iterations += batch->iterations;
    pass->sums.pauses += batch->pauses;
    pass->sums.timed_ns += batch->timed_ns * MIN(job_threads(pass->job), batch->iterations);
    pass->sums.batches++;
    pass->clock_cycles +=
        (double)batch->cpu_ns * clock_between(batch->clock_ghz[0], batch->clock_ghz[1]);
}

static bool probe_pause_and_resume(void *state, struct target *target, struct error *err)
{
    struct counting_pass *pass = state;
    if (pass->sums.pauses == 0)
        return true;
    struct amounts none, pauses;
    if (!probe(pass, target, 0, WIRE_RUN_PAUSE_PROBE, &none, err) ||
        !probe(pass, target, PROBED_PAUSES, WIRE_RUN_PAUSE_PROBE, &pauses, err))
        return false;
    amounts_add(&pauses, &none, -1);
    amounts_add(&pauses, &pass->per_trip, -PROBED_PAUSES); /* the probe's own loop */
    amounts_add(&pass->sums.pause_and_resume, &pauses, 1.0 / PROBED_PAUSES);
    return true;
}

struct observer counting_pass_start(struct counting_pass *pass, const struct tally *tally,
                                    const struct job *job)
{
    size_t group_index = tally_next_group(tally);
    counting_pass_close(pass);
    *pass = (struct counting_pass){
        .job = job, .group_index = group_index, .pmu = tally->pmu, .core_types = 1};
    if (group_index != NO_GROUP) {
        size_t at[MAX_GROUP];
        plan_members(&tally->plan, group_index, &pass->members, at);
        for (size_t i = 0; i < pass->members.count; i++)
            pass->per_trip.of[AMOUNT_MEMBERS + i] = (double)tally->plan.counters[at[i]].per_trip;
        pass->flags |= WIRE_RUN_COUNTERS;
    }
    if (members_have_hardware(&pass->members)) {
        for (const struct pmu *pmu = pass->pmu; pmu->next; pmu = pmu->next)
            pass->core_types++;
        if (pass->pmu->cpu.is_guest)
            pass->flags |= WIRE_RUN_USAGE;
    }
    if (tally_awaits(tally, FROM_RUSAGE))
        pass->flags |= WIRE_RUN_USAGE;
    if (tally_awaits(tally, FROM_CLOCK))
        pass->flags |= WIRE_RUN_USAGE | WIRE_RUN_CLOCK;
    return (struct observer){
        .state = pass,
        .run_flags = pass->flags,
        .attach = open_groups,
        .entered = probe_start_and_stop,
        .batch = add_batch,
        .leaving = probe_pause_and_resume,
    };
}

static void deliver_group(const struct counting_pass *pass, const struct amounts *per_op,
                          struct tally *tally)
{
    if (job_threads(pass->job) > 1 && pass->sums.pauses > 0)
        tally_forgo_groups(tally, "a parallel benchmark pauses each thread apart, and perf events "
                                  "count the whole process; use -cpu 1, or do without the pause");
    else if (pass->refusal)
        tally_refuse_group(tally, pass->group_index, pass->refusal);
    else if (pass->incomplete)
        tally_miss_group(tally, pass->group_index);
    else
        tally_take_group(tally, pass->group_index, per_op);
}

void counting_pass_deliver(const struct counting_pass *pass, struct tally *tally)
{
    struct amounts per_op = edges_per_op(&pass->sums);
    per_op.of[AMOUNT_CPU_NS] = edges_cpu_ns_per_op(&pass->sums, AMOUNT_CPU_NS);
    for (size_t i = 0; i < pass->members.count; i++)
        if (event_is_clock(pass->members.events[i]))
            per_op.of[AMOUNT_MEMBERS + i] = edges_cpu_ns_per_op(&pass->sums, AMOUNT_MEMBERS + i);
    /* /proc forgets the switches of each thread that ends. */
    if (pass->job->program->type->foreign)
        per_op.of[AMOUNT_CONTEXT_SWITCHES] = NAN;

    if (pass->group_index != NO_GROUP)
        deliver_group(pass, &per_op, tally);
    /* Without a harness usage is always known, so it serves at once for a group that was refused.
     */
    if ((pass->flags & WIRE_RUN_USAGE) || !pass->job->program->type->has_harness)
        tally_take_usage(tally, &per_op, pass->clock_cycles / pass->sums.counted.of[AMOUNT_CPU_NS]);
}

bool counting_pass_seldom_switched(const struct counting_pass *pass)
{
    double switches = pass->sums.counted.of[AMOUNT_CONTEXT_SWITCHES];
    return !pass->job->program->type->foreign &&
           switches * (double)SELDOM_NS <= (double)pass->sums.timed_ns;
}

void counting_pass_close(struct counting_pass *pass)
{
    while (pass->group_count > 0)
        group_close(&pass->groups[--pass->group_count]);
    free(pass->groups);
    pass->groups = NULL;
}
