/* Attaches at a worker's loop, or else at the exec, and takes the counts of each batch. */
#include "runner/instruments/trace/session.h"

#include "base/clock.h"
#include "base/file.h"
#include "pprof/symbols/object.h"
#include "runner/process/keeper.h"

#include <string.h>
#include <sys/param.h>
#include <sys/personality.h>

enum { MOST_EDGE_INSTRUCTIONS = 1000 }; /* for each thread of the loop */

static bool attach(struct trace_session *session, pid_t pid, struct error *err)
{
    session->options.reaper = keeper_of(pid);
    session->tracer = tracer_open(pid, &session->options, err);
    return session->tracer &&
           (!session->sink.consume || tracer_set_sink(session->tracer, &session->sink, err));
}

static void detach(struct trace_session *session)
{
    tracer_close(session->tracer);
    session->tracer = NULL;
    session->sink = (struct trace_sink){0};
    session->set_up_deadline = 0;
}

static bool on_attach(void *state, pid_t pid, struct error *err)
{
    struct trace_session *session = state;
    return !session->options.from_exec || attach(session, pid, err);
}

static bool on_greeted(void *state, struct target *target, struct error *err)
{
    struct trace_session *session = state;
    if (!session->set_up_ns || session->tracer)
        return true;
    if (!attach(session, target->pid, err))
        return false;
    session->set_up_deadline = clock_now() + session->set_up_ns;
    return true;
}

static void on_poll(void *state)
{
    struct trace_session *session = state;
    struct error ignored; /* the batch fails with it too */
    if (session->window.over)
        session_stop_model(session, &ignored);
    if (session->set_up_deadline && clock_now() > session->set_up_deadline &&
        !tracer_holds_a_write(session->tracer))
        detach(session);
}

/* The tracer's own reason, if it has one, says more than how the program ended. */
static bool blame_tracer(const struct trace_session *session, struct error *err)
{
    struct trace_counts counts;
    if (session->tracer && tracer_take(session->tracer, &counts, err)) {
        trace_counts_free(&counts);
        error_prepend(err, "under the tracer");
    }
    return false;
}

static bool models_misses(const struct trace_session *session)
{
    return session->misses && session->sink.context == session->misses;
}

bool session_run(struct trace_session *session, uint64_t ops, struct wire_batch *batch,
                 struct trace_counts *counts, struct error *err)
{
    if (models_misses(session))
        miss_model_start(session->misses);
    if (!target_run(&session->target, ops, WIRE_RUN_MARKERS, batch, err))
        return blame_tracer(session, err);
    return tracer_take(session->tracer, counts, err);
}

/*
 * The first batch enters the loop by another path than later ones, so the second serves. If it
 * counts much, other threads are busy in any case, and that is no constant to subtract.
 */
static bool measure_edges(struct trace_session *session, struct error *err)
{
    struct wire_batch batch;
    for (int i = 0; i < 2; i++) {
        trace_counts_free(&session->edges);
        if (!session_run(session, 0, &batch, &session->edges, err))
            return false;
    }
    if (session->edges.instructions >
        (uint64_t)MOST_EDGE_INSTRUCTIONS * job_threads(&session->target.job))
        trace_counts_free(&session->edges);
    return true;
}

/* The first op binds symbols and fills caches, which is no op's usual work. */
static bool enter_loop(struct trace_session *session, struct error *err)
{
    struct target *target = &session->target;
    struct wire_batch first;
    if (!target_run(target, MAX(session->warm_up_ops, job_threads(&target->job)), 0, &first, err))
        return blame_tracer(session, err);
    bool traced_set_up = session->set_up_deadline;
    session->set_up_deadline = 0;
    return (session->tracer || attach(session, target->pid, err)) &&
           (!traced_set_up || tracer_take(session->tracer, &session->set_up, err)) &&
           tracer_set_harness(session->tracer, target->pid, target->hello.harness_start,
                              target->hello.harness_end, err) &&
           measure_edges(session, err);
}

/* The offset in the file of a function's first instruction, or 0. */
static uint64_t find_function(const char *path, const char *name)
{
    struct error ignored;
    struct object *object = object_open(path, &ignored);
    size_t count = 0;
    const struct symbol *symbols = object ? object_symbols(object, &count) : NULL;
    uint64_t offset = 0;
    for (size_t i = 0; i < count && !offset; i++) {
        const struct segment *code = object_segment_at(object, symbols[i].start);
        if (code && strcmp(symbols[i].name, name) == 0)
            offset = symbols[i].start - code->address + code->offset;
    }
    object_close(object);
    return offset;
}

static bool find_pause_function(struct trace_session *session, const struct program *program,
                                struct error *err)
{
    const char *name = program->type->pause_function;
    session->pause_offset = name ? find_function(program->path, name) : 0;
    return !name || session->pause_offset ||
           error_set(err,
                     "it has no symbol %s, so the tracer cannot tell whether it pauses; "
                     "do not strip it",
                     name);
}

bool session_open(struct trace_session *session, const struct job *job, enum trace_detail detail,
                  struct error *err)
{
    bool has_harness = job->program->type->has_harness;
    bool fixed = job->options->counters.source == SOURCE_MODEL;
    if (!find_pause_function(session, job->program, err))
        return false;
    if (session->pause_offset)
        detail = MAX(detail, TRACE_SITES);
    session->options = (struct trace_options){
        .from_exec = fixed || !has_harness, .fixed_cpu = fixed, .detail = detail};
    /* Children inherit it. Where a seccomp policy refuses, addresses stay random. */
    session->personality = personality(0xffffffff);
    if (fixed)
        personality((unsigned long)session->personality | ADDR_NO_RANDOMIZE);
    struct launch launch = {.observers = {{.state = session,
                                           .attach = on_attach,
                                           .greeted = on_greeted,
                                           .poll = on_poll}},
                            .observer_count = 1,
                            .extra_pass = true};
    if (!target_open(&session->target, job, &launch, err))
        return blame_tracer(session, err);
    return !has_harness || enter_loop(session, err);
}

/* What runs at the exit needs no counting, so the tracer goes first if it can. */
bool session_finish(struct trace_session *session, struct error *err)
{
    if (!tracer_holds_a_write(session->tracer))
        detach(session);
    return target_finish(&session->target, NULL, err) || error_wrap(err, "after the tracer");
}

void session_close(struct trace_session *session)
{
    detach(session);
    target_close(&session->target);
    if (session->options.fixed_cpu)
        personality((unsigned long)session->personality);
    trace_counts_free(&session->set_up);
    trace_counts_free(&session->edges);
    miss_model_free(session->misses);
    core_model_free(session->window.model);
}

static void add_misses(const struct miss_model *model, int64_t weight, struct trace_total *total,
                       struct exact_writer *profile)
{
    struct miss_counts misses = miss_model_total(model);
    total->branch_misses += weight * (int64_t)misses.branches;
    total->cache_misses += weight * (int64_t)misses.last_level;
    if (profile && exact_writer_detail(profile) == EXACT_WITH_MISSES)
        exact_writer_add_misses(profile, model, weight);
}

static int64_t count_pauses(const struct trace_session *session, const struct trace_counts *counts)
{
    const struct program *program = session->target.job.program;
    uint64_t offset = session->pause_offset, calls = 0;
    for (size_t i = 0; offset && i < counts->edge_count; i++) {
        struct trace_place to = counts->edges[i].to;
        if (counts->edges[i].call && to.mapping &&
            to.address - to.mapping->start + to.mapping->offset == offset &&
            file_same(to.mapping->path, program->path))
            calls += counts->edges[i].count;
    }
    return (int64_t)calls;
}

bool session_count(struct trace_session *session, uint64_t ops, int64_t weight,
                   struct trace_total *total, struct exact_writer *profile, struct error *err)
{
    struct wire_batch batch;
    struct trace_counts counts;
    if (!session_run(session, ops, &batch, &counts, err))
        return false;
    uint64_t edges = MIN(session->edges.instructions, counts.instructions);
    total->ops += weight * (int64_t)batch.iterations;
    total->instructions += weight * (int64_t)(counts.instructions - edges);
    total->pauses += weight * count_pauses(session, &counts);
    total->denormals |= counts.denormals;
    total->threads = MAX(total->threads, counts.thread_count);
    if (profile) {
        exact_writer_add(profile, &counts, weight);
        exact_writer_add(profile, &session->edges, -weight);
    }
    if (models_misses(session))
        add_misses(session->misses, weight, total, profile);
    trace_counts_free(&counts);
    return true;
}

/* A fresh process gets it when it starts. */
static bool set_sink(struct trace_session *session, struct trace_sink sink, struct error *err)
{
    session->sink = sink;
    return !session->tracer || tracer_set_sink(session->tracer, sink.consume ? &sink : NULL, err);
}

bool session_model_misses(struct trace_session *session, bool branches, bool caches,
                          struct error *err)
{
    /* It also serves where the kernel does not describe the caches. */
    struct geometry own;
    struct error ignored;
    bool is_own = !session->options.fixed_cpu && geometry_read(GEOMETRY_SYSFS, &own, &ignored);
    const struct geometry *geometry = is_own ? &own : &geometry_fixed;
    session->misses = miss_model_new(branches, caches ? geometry : NULL);
    return set_sink(session, miss_model_sink(session->misses), err);
}

bool session_model_core(struct trace_session *session, const struct core_constants *constants,
                        struct window_shape shape, struct error *err)
{
    session->window.model = core_model_new(constants);
    session->window.shape = shape;
    return set_sink(session, window_sink(&session->window), err);
}

bool session_stop_model(struct trace_session *session, struct error *err)
{
    bool ok = !session->sink.consume || set_sink(session, (struct trace_sink){0}, err);
    session->window.over = false;
    return ok;
}
