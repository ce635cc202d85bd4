/* The observer that counts a worker, and measures what its edges cost. */
#include "runner/instruments/counting/pass.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

enum { PROBED_PAUSES = 64 };

_Static_assert(sizeof(struct reading) <= WIRE_COUNTER_WORDS * sizeof(uint64_t),
               "a batch holds a whole reading");

static bool open_group(void *state, pid_t pid, struct error *err)
{
    (void)err;
    struct counting_pass *pass = state;
    if (pass->group_index != NO_GROUP &&
        !group_open(&pass->group, &pass->members, pid, START_AT_EXEC))
        pass->refusal = errno;
    return true;
}

static struct amounts amounts_of(struct counting_pass *pass, const struct wire_batch *batch)
{
    struct amounts amounts = {{
        [AMOUNT_CPU_NS] = (double)batch->cpu_ns,
        [AMOUNT_PAGE_FAULTS] = (double)batch->page_faults,
        [AMOUNT_CONTEXT_SWITCHES] = (double)batch->context_switches,
    }};
    struct reading rise;
    memcpy(&rise, batch->counters, sizeof rise);
    if (batch->counter_words != READING_HEADER_WORDS + pass->group.count ||
        !reading_is_whole(&rise))
        pass->incomplete = true;
    for (size_t i = 0; i < pass->group.count; i++)
        amounts.of[AMOUNT_MEMBERS + i] = (double)rise.values[i];
    return amounts;
}

static bool probe(struct counting_pass *pass, struct worker *worker, uint64_t iterations,
                  uint32_t flags, struct amounts *median, struct error *err)
{
    struct amounts probes[EDGE_PROBES];
    for (size_t i = 0; i < EDGE_PROBES; i++) {
        struct wire_batch batch;
        if (!worker_run(worker, iterations, flags, &batch, err))
            return false;
        probes[i] = amounts_of(pass, &batch);
    }
    *median = amounts_median(probes);
    return true;
}

/* Coming first, this also takes the page faults of the harness's own code. */
static bool probe_start_and_stop(void *state, struct worker *worker, struct error *err)
{
    struct counting_pass *pass = state;
    pass->threads = job_threads(worker_job(worker));
    if (pass->group.count > 0 &&
        !worker_attach(worker, WIRE_SLOT_COUNTERS, pass->group.fds[0], err))
        return false;
    return probe(pass, worker, 0, 0, &pass->sums.start_and_stop, err);
}

static void add_batch(void *state, const struct wire_batch *batch, bool kept)
{
    struct counting_pass *pass = state;
    if (!kept)
        return;
    struct amounts amounts = amounts_of(pass, batch);
    amounts_add(&pass->sums.counted, &amounts, 1);
    pass->sums.iterations += batch->iterations;
    pass->sums.pauses += batch->pauses;
    pass->sums.timed_ns += batch->timed_ns * MIN(pass->threads, batch->iterations);
    pass->sums.batches++;
    pass->clock_cycles +=
        (double)batch->cpu_ns * clock_between(batch->clock_ghz[0], batch->clock_ghz[1]);
}

static bool probe_pause_and_resume(void *state, struct worker *worker, struct error *err)
{
    struct counting_pass *pass = state;
    if (pass->sums.pauses == 0)
        return true;
    struct amounts none, pauses;
    if (!probe(pass, worker, 0, WIRE_RUN_PAUSE_PROBE, &none, err) ||
        !probe(pass, worker, PROBED_PAUSES, WIRE_RUN_PAUSE_PROBE, &pauses, err))
        return false;
    amounts_add(&pauses, &none, -1);
    amounts_add(&pauses, &pass->per_trip, -PROBED_PAUSES); /* the probe's own loop */
    amounts_add(&pass->sums.pause_and_resume, &pauses, 1.0 / PROBED_PAUSES);
    return true;
}

struct observer counting_pass_start(struct counting_pass *pass, const struct tally *tally,
                                    size_t group_index)
{
    counting_pass_close(pass);
    *pass = (struct counting_pass){.group_index = group_index};
    if (group_index != NO_GROUP) {
        size_t at[MAX_GROUP];
        plan_members(&tally->plan, group_index, &pass->members, at);
        for (size_t i = 0; i < pass->members.count; i++)
            pass->per_trip.of[AMOUNT_MEMBERS + i] = (double)tally->plan.counters[at[i]].per_trip;
        pass->flags |= WIRE_RUN_COUNTERS;
    }
    if (tally_awaits(tally, FROM_RUSAGE))
        pass->flags |= WIRE_RUN_USAGE;
    if (tally_awaits(tally, FROM_CLOCK))
        pass->flags |= WIRE_RUN_USAGE | WIRE_RUN_CLOCK;
    return (struct observer){
        .state = pass,
        .run_flags = pass->flags,
        .started = open_group,
        .entered = probe_start_and_stop,
        .batch = add_batch,
        .leaving = probe_pause_and_resume,
    };
}

void counting_pass_deliver(const struct counting_pass *pass, struct tally *tally)
{
    struct amounts per_op = edges_per_op(&pass->sums);
    per_op.of[AMOUNT_CPU_NS] = edges_cpu_ns_per_op(&pass->sums, AMOUNT_CPU_NS);
    for (size_t i = 0; i < pass->members.count; i++)
        if (event_is_clock(pass->members.events[i]))
            per_op.of[AMOUNT_MEMBERS + i] = edges_cpu_ns_per_op(&pass->sums, AMOUNT_MEMBERS + i);

    if (pass->flags & WIRE_RUN_USAGE)
        tally_take_usage(tally, &per_op, pass->clock_cycles / pass->sums.counted.of[AMOUNT_CPU_NS]);
    if (pass->group_index == NO_GROUP)
        return;
    if (pass->threads > 1 && pass->sums.pauses > 0)
        tally_forgo_groups(tally, "a parallel benchmark pauses each thread apart, and perf events "
                                  "count the whole process; use -cpu 1, or do without the pause");
    else if (pass->refusal)
        tally_refuse_group(tally, pass->group_index, pass->refusal);
    else if (pass->incomplete)
        tally_miss_group(tally, pass->group_index);
    else
        tally_take_group(tally, pass->group_index, &per_op);
}

void counting_pass_close(struct counting_pass *pass)
{
    group_close(&pass->group);
}
