/* Takes a worker through one benchmark, and notes what makes its time doubtful. */
#include "runner/target/worker.h"

#include "base/memory.h"
#include "runner/target/channel.h"
#include "runner/target/gbench.h"
#include "runner/target/pace.h"
#include "runner/target/provenance.h"

#include <math.h>

struct worker {
    struct channel channel;
    struct result metrics; /* the benchmark's own units */
};

static bool take_metric(struct worker *worker, const struct message *message, struct error *err)
{
    struct wire_metric metric;
    message_body(message, &metric, sizeof metric);
    char *unit = message_text(message, 0);
    bool ok = message_is_word(unit) && worker->metrics.count < WIRE_MAX_METRICS;
    if (ok)
        result_set(&worker->metrics, unit, metric.value);
    free(unit);
    return ok || error_set(err, "sent a damaged metric");
}

/* What may come before an answer. */
static bool take_aside(struct target *target, const struct message *message, struct error *err)
{
    if (message->type == WIRE_NOTE)
        notes_add(&target->result.notes, "%.*s", (int)message->text_size, message->text);
    return message->type == WIRE_METRIC ? take_metric(target->state, message, err)
                                        : gbench_take_outcome(target, message, err);
}

static bool expect(struct target *target, enum wire_type type, void *body, size_t size,
                   struct error *err)
{
    struct worker *worker = target->state;
    struct message message;
    do {
        bool received = channel_receive(&worker->channel, &message, err);
        target->skipped = worker->channel.skipped;
        if (!received || !take_aside(target, &message, err))
            return false;
    } while (message.type != type);
    if (body)
        message_body(&message, body, size);
    return true;
}

static struct channel *channel_of(const struct target *target)
{
    return &((struct worker *)target->state)->channel;
}

static bool worker_open(struct target *target, struct error *err)
{
    target->state = xcalloc(1, sizeof(struct worker));
    struct channel *channel = channel_of(target);
    channel->supervision = &target->supervision;
    struct strings env = {0}, words = program_words(target->job.program);
    struct spawn spawn = target_spawn(target, words.items, &env);
    bool started = channel_open(channel, &spawn, err);
    strings_free(&env);
    strings_free(&words);
    if (!started)
        return false;
    target->pid = channel->pid;
    target->hello = channel->hello;
    if (!target_greeted(target, err))
        return false;
    struct wire_enter enter = {target->job.threads};
    channel_send(channel, WIRE_ENTER, &enter, sizeof enter, target->job.benchmark->name, -1);
    if (!expect(target, WIRE_READY, NULL, 0, err))
        return false;
    code_files_add_loaded(target->job.program->code, target->pid);
    return true;
}

static void worker_close(struct target *target)
{
    struct worker *worker = target->state;
    channel_close(&worker->channel);
    result_free(&worker->metrics);
    free(worker);
}

static bool worker_run(struct target *target, uint64_t ops, uint32_t flags,
                       struct wire_batch *batch, struct error *err)
{
    struct wire_run run = {.iterations = ops, .flags = flags | gbench_run_flags(target)};
    channel_send(channel_of(target), WIRE_RUN, &run, sizeof run, NULL, -1);
    if (!expect(target, WIRE_BATCH, batch, sizeof *batch, err))
        return false;
    bool may_differ = target->job.benchmark->gbench && ops && batch->iterations;
    if ((batch->iterations != ops && !may_differ) || batch->counter_words > WIRE_COUNTER_WORDS ||
        batch->stop_ns < batch->start_ns)
        return error_set(err, "sent damaged totals; does it write past the end of an object?");
    gbench_set_times(target, batch);
    return true;
}

void worker_share(struct target *target, enum wire_slot slot, int fd)
{
    struct wire_attach attach = {slot};
    channel_send(channel_of(target), WIRE_ATTACH, &attach, sizeof attach, NULL, fd);
}

/* The loop alone takes one cycle an iteration, or two on a core that is shared or older. */
static bool check_empty(struct target *target, struct error *err)
{
    const double empty_cycles = 2.3, slowest_ghz = 0.8;
    double ns = target->timing.best_ns * job_threads(&target->job);
    if (ns * slowest_ghz > empty_cycles)
        return true;
    struct wire_batch probe;
    if (!target_run(target, 0, WIRE_RUN_CLOCK, &probe, err))
        return false;
    if (ns * fmax(probe.clock_ghz[0], probe.clock_ghz[1]) <= empty_cycles)
        notes_add(&target->result.notes,
                  "%s takes about as long as an empty loop: its work may have been optimized away. "
                  "Pass its inputs %s.",
                  target->job.benchmark->name,
                  target->job.benchmark->gbench
                      ? "and its results to DoNotOptimize"
                      : "through cperf_opaque and its results to cperf_keep");
    return true;
}

static bool check_pauses(struct target *target, struct error *err)
{
    enum { TRIES = 3, PAIRS = 200 };
    double cost_ns = INFINITY, timed_part_ns = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        struct wire_batch probe;
        if (!target_run(target, PAIRS, WIRE_RUN_PAUSE_PROBE, &probe, err))
            return false;
        cost_ns = fmin(cost_ns, (double)(probe.stop_ns - probe.start_ns) / PAIRS);
        timed_part_ns = fmin(timed_part_ns, (double)probe.timed_ns / PAIRS);
    }
    const struct timing *timing = &target->timing;
    const struct job *job = &target->job;
    double between_pauses_ns =
        timing->best_ns * job_threads(job) * (double)timing->iterations / (double)timing->pauses;
    if (between_pauses_ns - timed_part_ns < cost_ns)
        notes_add(
            &target->result.notes,
            "%s: pausing costs more than the work between the pauses, and part of that cost is "
            "in ns/op. Do more work for each pause.",
            job->benchmark->name);
    if (job_benchtime(job).ns && timing->wall_ns / PACE_WALL_FACTOR > timing->timed_ns)
        notes_add(
            &target->result.notes,
            "%s is paused most of the time, so it was stopped at %d times -benchtime on the wall "
            "clock, before its timed part reached -benchtime.",
            job->benchmark->name, PACE_WALL_FACTOR);
    return true;
}

static void set_units(struct target *target, uint64_t bytes_per_op)
{
    const struct timing *timing = &target->timing;
    const struct result *metrics = &((struct worker *)target->state)->metrics;
    struct result *result = &target->result;
    double iterations = (double)timing->iterations, ns = (double)timing->timed_ns / iterations;
    result_set(result, "ns/op", ns);
    if (bytes_per_op)
        result_set(result, "MB/s", (double)bytes_per_op * 1e3 / ns);
    if (target->job.options->benchmem && !target->job.program->heap_gaps) {
        result_set(result, "B/op", (double)timing->allocated_bytes / iterations);
        result_set(result, "allocs/op", (double)timing->allocations / iterations);
    }
    for (size_t i = 0; i < metrics->count; i++)
        result_set(result, metrics->values[i].unit, metrics->values[i].value);
    gbench_set_counters(target);
}

static bool worker_finish(struct target *target, struct error *err)
{
    if (!target->launch.extra_pass && !job_has_manual_time(&target->job) &&
        !(target->timing.pauses ? check_pauses(target, err) : check_empty(target, err)))
        return false;
    code_files_add_loaded(target->job.program->code, target->pid);
    struct wire_done done;
    channel_send(channel_of(target), WIRE_FINISH, NULL, 0, NULL, -1);
    if (!expect(target, WIRE_DONE, &done, sizeof done, err))
        return false;
    set_units(target, done.bytes_per_op);
    return channel_await_exit(channel_of(target), err);
}

const struct target_type worker_target = {
    .noun = "a benchmark",
    .has_harness = true,
    .describe = provenance_describe,
    .open = worker_open,
    .run = worker_run,
    .finish = worker_finish,
    .close = worker_close,
};
