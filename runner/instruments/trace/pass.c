/* Which batches and processes a pass runs: those that count, then those for a model. */
#include "runner/instruments/trace/pass.h"

#include "runner/instruments/trace/session.h"
#include "runner/instruments/trace/size.h"
#include "runner/process/keeper.h"
#include "runner/target/pace.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define EQUAL_WITHIN 0.001 /* counts that differ by less are the same to any gate */
#define NOTED_SPREAD 0.005 /* from here on, a usual limit of a gate is at stake */
#define SHORTEST_PART (20.0 * MICROSECOND)
#define LONGEST_REPEAT (300.0 * MILLISECOND)
/* An op that stops for the tracer, as to fork, can take hundreds of times its native time. */
#define MOST_SLOWDOWN 10.0
#define PART_GRACE (2.0 * SECOND)
#define FIRST_BATCH (1.0 * MILLISECOND)

enum { BASE_OPS = 2 }; /* Go runs a benchmark once for one op, and twice for any more */

struct trace_pass {
    const struct job *job;
    const struct trace_plan *plan;
    struct trace_result *result;
    enum trace_detail detail;
    struct op_cost cost;
    bool as_timed; /* the ops that were timed count, not the plan's or a sample */
    struct trace_total counted, modelled;
    struct exact_writer *counted_profile, *modelled_profile; /* the plan's is one of them */
    struct error *err;
};

static double per_op(int64_t count, const struct trace_total *total)
{
    return fmax((double)count, 0) / fmax((double)total->ops, 1);
}

static bool wants_misses(const struct trace_pass *pass)
{
    return pass->plan->branches || pass->plan->caches || pass->modelled_profile;
}

static bool start_misses(const struct trace_pass *pass, struct trace_session *session)
{
    return session_model_misses(session, pass->plan->branches || pass->modelled_profile,
                                pass->plan->caches || pass->modelled_profile, pass->err);
}

static void add_part(struct trace_pass *pass, const struct trace_total *part)
{
    struct trace_result *result = pass->result;
    double count = per_op(part->instructions, part);
    result->least = result->part_count ? fmin(result->least, count) : count;
    result->most = result->part_count ? fmax(result->most, count) : count;
    if (result->part_count < TRACE_PARTS)
        result->parts[result->part_count++] = count;
    pass->counted.ops += part->ops;
    pass->counted.instructions += part->instructions;
    result->threads = MAX(result->threads, part->threads);
    result->denormals |= part->denormals;
    result->instructions = per_op(pass->counted.instructions, &pass->counted);
}

/* Timed ops run in batches of doubling size, so that a part can end when its time is up. */
static bool count_part(struct trace_pass *pass, struct trace_session *session, uint64_t ops)
{
    uint64_t threads = job_threads(pass->job), done = 0;
    uint64_t size = pass->as_timed ? pace_grow(pass->cost.ns, FIRST_BATCH, threads, ops) : ops;
    uint64_t deadline =
        clock_now() + (uint64_t)(PART_GRACE + MOST_SLOWDOWN * (double)ops * pass->cost.ns);
    struct trace_total part = {0};
    do {
        if (!session_count(session, MIN(size, ops - done), 1, &part, pass->counted_profile,
                           pass->err))
            return false;
        size = done = (uint64_t)part.ops;
    } while (pass->as_timed && done < ops && clock_now() < deadline);
    pass->result->cut_short |= pass->as_timed && done < ops;
    add_part(pass, &part);
    return true;
}

/* A few short ops stay one batch, since each batch also runs the padding before the loop. */
static bool count_batches(struct trace_pass *pass, struct trace_session *session, uint64_t ops)
{
    uint64_t threads = job_threads(pass->job), share = ops / TRACE_PARTS / threads * threads;
    uint64_t parts = (double)share * pass->cost.ns >= SHORTEST_PART ? TRACE_PARTS : 1;
    for (uint64_t i = 0; i < parts; i++)
        if (!count_part(pass, session, i + 1 < parts ? share : ops - i * share))
            return false;
    return true;
}

/* In a batch of a few instructions that padding would show. A profile has the ops asked for. */
static bool count_sample(struct trace_pass *pass, struct trace_session *session, uint64_t ops)
{
    enum { FEW_OPS = 10, FEW_INSTRUCTIONS = 10000 };
    if (!count_batches(pass, session, ops))
        return false;
    if (pass->plan->ops || pass->plan->profile || ops >= FEW_OPS ||
        pass->counted.instructions >= FEW_INSTRUCTIONS || pass->cost.ns > COUNT_BUDGET)
        return true;
    pass->counted = (struct trace_total){0};
    pass->result->part_count = 0;
    return count_batches(pass, session, FEW_OPS * ops);
}

static bool choose_ops(struct trace_pass *pass, struct trace_session *session, uint64_t *ops)
{
    struct benchtime benchtime = job_benchtime(pass->job);
    uint64_t budget = MIN(COUNT_BUDGET, benchtime.ns), threads = job_threads(pass->job);
    struct trace_total probe = {0};
    *ops = pass->as_timed    ? pass->plan->timing->iterations
           : pass->plan->ops ? pass->plan->ops
                             : benchtime.iterations;
    if (*ops)
        return true;
    for (uint64_t size = threads; size; size = ops_to_probe(pass->cost, budget, size)) {
        if (!session_count(session, size, 1, &probe, NULL, pass->err))
            return false;
        pass->cost.instructions = per_op(probe.instructions, &probe);
    }
    *ops = MAX(ops_within(pass->cost, budget), threads);
    return true;
}

static bool model_batch(struct trace_pass *pass, struct trace_session *session, uint64_t counted)
{
    if (!pass->plan->ops)
        pass->cost.instructions = pass->result->instructions;
    /* A profile shows totals, so it has all the ops that were asked for, if they fit. */
    uint64_t ops = ops_within(pass->cost, pass->modelled_profile ? COUNT_BUDGET : MODEL_BUDGET);
    uint64_t warm_ops = ops_to_warm_up(pass->cost);
    struct trace_total warm_up = {0};
    return start_misses(pass, session) &&
           (!warm_ops || session_count(session, warm_ops, 1, &warm_up, NULL, pass->err)) &&
           session_count(session, MIN(MAX(ops, job_threads(pass->job)), counted), 1,
                         &pass->modelled, pass->modelled_profile, pass->err) &&
           session_stop_model(session, pass->err);
}

/* Where counts vary, as with threads that spin, one batch may end before the window. */
static bool replay(struct trace_pass *pass, struct trace_session *session, uint64_t ops,
                   int most_batches, struct window_shape shape)
{
    struct trace_total ignored = {0};
    if (!session_model_core(session, pass->plan->core, shape, pass->err))
        return false;
    do {
        if (!session_count(session, ops, 1, &ignored, NULL, pass->err))
            return false;
    } while (--most_batches && !window_has_enough(&session->window));
    core_model_finish(session->window.model, &pass->result->stalls);
    return true;
}

static bool replay_batch(struct trace_pass *pass, struct trace_session *session)
{
    enum { MOST_BATCHES = 8 };
    double instructions = fmax(pass->result->instructions, 1);
    uint64_t ops = MIN((uint64_t)ceil((WINDOW_WARM_UP + WINDOW_REPLAY) / instructions),
                       ops_within(pass->cost, 2 * COUNT_BUDGET));
    ops = MAX(ops, job_threads(pass->job));
    uint64_t length = (uint64_t)((double)ops * instructions);
    return replay(pass, session, ops, MOST_BATCHES, window_fit(length, length / 2));
}

static bool trace_worker(struct trace_pass *pass)
{
    struct trace_session session = {.warm_up_ops =
                                        pass->as_timed ? pass->plan->timing->warm_up_ops : 0};
    uint64_t ops;
    bool ok = session_open(&session, pass->job, pass->detail, pass->err) &&
              choose_ops(pass, &session, &ops) && count_sample(pass, &session, ops) &&
              (!wants_misses(pass) || model_batch(pass, &session, ops)) &&
              (!pass->plan->core || replay_batch(pass, &session)) &&
              session_finish(&session, pass->err);
    session_close(&session);
    return ok;
}

static bool count_process(struct trace_pass *pass, uint64_t ops, int64_t weight, bool misses,
                          struct trace_total *total, struct exact_writer *profile)
{
    struct trace_session session = {0};
    bool ok = session_open(&session, pass->job, profile ? pass->detail : TRACE_TOTALS, pass->err) &&
              (!misses || start_misses(pass, &session)) &&
              session_count(&session, ops, weight, total, profile, pass->err) &&
              session_finish(&session, pass->err);
    session_close(&session);
    return ok;
}

/* Where ops cannot be told from set-up, a run with few is taken from a run with many. */
static bool count_run(struct trace_pass *pass, uint64_t ops, bool misses, struct trace_total *total,
                      struct exact_writer *profile, uint64_t *set_up)
{
    if (!pass->job->program->type->opaque)
        return count_process(pass, 1, 1, misses, total, profile);
    if (!count_process(pass, BASE_OPS, -1, misses, total, profile))
        return false;
    *set_up = (uint64_t)-total->instructions;
    if (!count_process(pass, BASE_OPS + ops, 1, misses, total, profile))
        return false;
    if (total->pauses > 0)
        return error_set(pass->err,
                         "it calls %s in its loop, and the tracer cannot tell paused "
                         "work from timed",
                         pass->job->program->type->pause_function);
    return total->instructions > 0 ||
           error_set(pass->err, "its set-up varies by more than its ops take; raise -benchtime");
}

static bool replay_run(struct trace_pass *pass, uint64_t ops, uint64_t set_up, uint64_t length)
{
    struct window_shape shape = window_fit(length, set_up ? length / 2 : length);
    shape.skip += set_up;
    struct trace_session session = {0};
    bool ok = session_open(&session, pass->job, TRACE_TOTALS, pass->err) &&
              replay(pass, &session, set_up ? BASE_OPS + ops : 1, 1, shape) &&
              session_finish(&session, pass->err);
    session_close(&session);
    return ok;
}

static bool trace_processes(struct trace_pass *pass)
{
    const struct trace_plan *plan = pass->plan;
    uint64_t ops = MAX(plan->ops, ops_within(pass->cost, 4 * COUNT_BUDGET)), set_up = 0;
    if (!count_run(pass, ops, wants_misses(pass), &pass->modelled, plan->profile, &set_up))
        return false;
    add_part(pass, &pass->modelled);
    bool repeats = plan->repeat && pass->result->threads > 1 &&
                   (double)pass->modelled.ops * pass->cost.ns < LONGEST_REPEAT;
    while (repeats && pass->result->part_count < TRACE_PARTS) {
        struct trace_total part = {0};
        if (!count_run(pass, ops, false, &part, NULL, &set_up))
            return false;
        add_part(pass, &part);
    }
    return !plan->core || replay_run(pass, ops, set_up, (uint64_t)pass->modelled.instructions);
}

/* A sample's count, which other machines come to as well, stands only if the timed ops agree. */
static bool check_sample(const struct trace_pass *sample)
{
    struct trace_result whole = {0}, *result = sample->result;
    struct trace_pass pass = {
        sample->job,      &(struct trace_plan){.timing = sample->plan->timing},
        &whole,           .cost = sample->cost,
        .as_timed = true, .err = sample->err};
    if (!trace_worker(&pass))
        return false;
    if (fabs(whole.instructions - result->instructions) > EQUAL_WITHIN * whole.instructions)
        *result = whole;
    result->cut_short = whole.cut_short;
    return true;
}

static bool run_passes(struct trace_pass *pass)
{
    if (!pass->job->program->type->has_harness)
        return trace_processes(pass);
    bool by_time = !pass->plan->ops && !job_benchtime(pass->job).iterations;
    pass->as_timed = by_time && !pass->cost.portable;
    return trace_worker(pass) && (!by_time || pass->as_timed || check_sample(pass));
}

bool trace_job(const struct job *job, const struct trace_plan *plan, struct trace_result *result,
               struct error *err)
{
    const struct timing *timing = plan->timing;
    const struct target_type *type = job->program->type;
    enum exact_detail detail = plan->profile ? exact_writer_detail(plan->profile) : EXACT_FLAT;
    bool detailed = detail == EXACT_WITH_MISSES;
    /* Two runs may do their set-up under other stacks, where it would not cancel. */
    bool callers = detail != EXACT_FLAT && !type->opaque;
    struct trace_pass pass = {
        .job = job,
        .plan = plan,
        .result = result,
        .detail = callers         ? TRACE_CALLERS
                  : plan->profile ? TRACE_SITES
                                  : TRACE_TOTALS,
        .cost = {.ns = (double)timing->wall_ns / (double)MAX(timing->iterations, 1),
                 .portable = job->options->counters.source == SOURCE_MODEL},
        .counted_profile = detailed ? NULL : plan->profile,
        .modelled_profile = detailed ? plan->profile : NULL,
        .err = err,
    };
    *result = (struct trace_result){0};
    if (type->foreign)
        return error_set(err, "cperf traces only processes that it started");
    bool ok = run_passes(&pass);
    result->branch_misses = per_op(pass.modelled.branch_misses, &pass.modelled);
    result->cache_misses = per_op(pass.modelled.cache_misses, &pass.modelled);
    if (plan->profile) {
        char *name = job_name(job);
        int64_t ops = detailed || !type->has_harness ? pass.modelled.ops : pass.counted.ops;
        exact_writer_commit(plan->profile, name, ok ? (uint64_t)ops : 0);
        free(name);
    }
    if (!ok) {
        stalls_free(&result->stalls);
        *result = (struct trace_result){0};
    }
    return ok;
}

bool trace_varies(const struct trace_result *result)
{
    /* One instruction an op may be the edges of a short batch. */
    return result->threads > 1 && result->most > result->least * (1 + NOTED_SPREAD) + 1;
}

const char *trace_source(enum counter_source source)
{
    return source == SOURCE_MODEL ? "tracer user fixed-cpu" : "tracer user real-cpu";
}

bool trace_check(struct error *err)
{
    pid_t pid = keeper_fork();
    if (pid == 0)
        _exit(pause());
    if (pid < 0)
        return error_errno(err, "cannot start a process");
    struct tracer *tracer = tracer_open(pid, &(struct trace_options){0}, err);
    bool ok = tracer;
    tracer_close(tracer);
    keeper_end(pid);
    return ok;
}
