/*
 * A function is called once, and its loop takes batch after batch, as CPERF_LOOP does. One that
 * must know its length, because it has Iterations or reads max_iterations, is "sized": it is
 * called anew for each batch.
 */
#include "harness/gbench/case.h"

#include "harness/gbench/counters.h"
#include "harness/gbench/flags.h"

static struct {
    _Atomic bool sized;
    bool planned; /* the batch was fetched before the function was called */
    pthread_mutex_t lock;
    char *skip_message;
    bool skip_is_error;
} run = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* A function that reads max_iterations before a batch is known first runs so many, unmeasured. */
enum { TRIAL_ITERATIONS = 1 };

void cperf_gbench_skip_(struct cperf_gbench_thread_ *thread, const char *message, bool is_error)
{
    pthread_mutex_lock(&run.lock);
    if (!run.skip_message) {
        run.skip_message = registry_checked(strdup(message));
        run.skip_is_error = is_error;
    }
    pthread_mutex_unlock(&run.lock);
    thread->skipped = true;
}

int64_t cperf_gbench_max_iterations_(struct cperf_gbench_thread_ *thread)
{
    const cperf_bench *b = thread->bench;
    if (b->entry->iterations)
        return (int64_t)b->entry->iterations;
    if (run.planned)
        return (int64_t)loop_planned(b);
    if (b->stage == AFTER_LOOP)
        return (int64_t)thread->iterations;
    run.sized = true;
    return (int64_t)(b->stage == BEFORE_LOOP ? TRIAL_ITERATIONS : thread->iterations + b->share);
}

static uint64_t leave(cperf_bench *b)
{
    b->stage = AFTER_LOOP;
    return 0;
}

/* Returns the first share that is not empty, or 0 at the end. Empty batches measure the edges. */
static uint64_t fetch_share(cperf_bench *b)
{
    for (;;) {
        loop_fetch(b);
        uint64_t share = loop_start(b);
        if (share)
            return share == LEAVE_LOOP ? 0 : share;
        loop_stop(b);
        loop_close(b);
        loop_report(b);
    }
}

uint64_t cperf_gbench_begin_(struct cperf_gbench_thread_ *thread)
{
    cperf_bench *b = thread->bench;
    if (thread->skipped)
        return 0;
    if (b->stage != BEFORE_LOOP)
        cperf_fail(b, "the loop was entered a second time; a benchmark has one measured loop");
    loop_meet(b);
    if (run.sized && !run.planned) { /* the trial */
        b->stage = RUNNING;
        return b->share = TRIAL_ITERATIONS;
    }
    return run.planned ? loop_start(b) : fetch_share(b);
}

static void take_manual_time(struct cperf_gbench_thread_ *thread)
{
    cperf_bench *b = thread->bench;
    if (b->entry->manual_time && !thread->has_manual_time)
        cperf_fail(b, "it has UseManualTime, but its loop does not call SetIterationTime");
    if (b->entry->manual_time && !(thread->manual_seconds >= 0 && thread->manual_seconds < 1e9))
        cperf_fail(b, "SetIterationTime was given %g seconds", thread->manual_seconds);
    b->manual_ns = thread->manual_seconds * 1e9;
    thread->manual_seconds = 0;
}

uint64_t cperf_gbench_next_(struct cperf_gbench_thread_ *thread)
{
    cperf_bench *b = thread->bench;
    if (thread->skipped || b->stage == AFTER_LOOP)
        return leave(b);
    if (b->stage == BEFORE_LOOP)
        return cperf_gbench_begin_(thread);
    loop_stop(b);
    b->share += thread->overrun;
    thread->iterations += b->share;
    thread->overrun = 0;
    take_manual_time(thread);
    if (!loop_is_ready()) { /* the trial */
        loop_meet(b);
        return leave(b);
    }
    loop_close(b);
    if (run.sized) {
        loop_meet(b);
        return leave(b);
    }
    loop_report(b);
    return fetch_share(b);
}

static void call_hook(cperf_bench *b, enum cperf_gbench_step_ step)
{
    const struct suite_case *it = b->entry->arg;
    struct cperf_gbench_thread_ thread = {.bench = b, .count = (int)b->threads};
    if (b->thread == 0)
        it->family->step(it->family->self, it->arguments, step, &thread);
}

/* Other threads may never come to a barrier again, so only a lone one tears down. */
static _Noreturn void end_skipped(cperf_bench *b)
{
    if (b->threads == 1)
        call_hook(b, CPERF_GBENCH_TEARDOWN_);
    if (run.skip_is_error)
        cperf_fail(b, WIRE_SKIP_WITH_ERROR "%s", run.skip_message);
    cperf_skip(b, "%s", run.skip_message);
}

static void call_function(cperf_bench *b)
{
    const struct suite_case *it = b->entry->arg;
    struct cperf_gbench_thread_ thread = {
        .bench = b, .index = (int)b->thread, .count = (int)b->threads};
    b->stage = BEFORE_LOOP;
    call_hook(b, CPERF_GBENCH_SETUP_);
    loop_meet(b);
    it->family->step(it->family->self, it->arguments, CPERF_GBENCH_BODY_, &thread);
    if (thread.skipped)
        end_skipped(b);
    if (b->stage != AFTER_LOOP)
        cperf_fail(b, "the function %s; call SkipWithError or SkipWithMessage before that",
                   b->stage == BEFORE_LOOP ? "returned without entering its loop"
                                           : "left its loop early");
    if (b->entry->manual_time && thread.manual_seconds != 0)
        cperf_fail(b, "SetIterationTime was called after the loop; call it in each iteration");
    counters_add_iterations(thread.iterations);
    loop_meet(b);
    if (b->thread == 0)
        counters_end_call();
    call_hook(b, CPERF_GBENCH_TEARDOWN_);
}

static void call_for_each_batch(cperf_bench *b)
{
    for (;;) {
        if (b->thread == 0)
            run.planned = true;
        loop_fetch(b);
        loop_meet(b);
        uint64_t share = loop_planned(b);
        if (share == LEAVE_LOOP)
            break;
        if (share) {
            call_function(b);
        } else {
            loop_start(b);
            loop_stop(b);
            loop_close(b);
        }
        loop_report(b);
    }
    b->stage = AFTER_LOOP;
}

static void note_what_is_ignored(const cperf_bench *b)
{
    const struct suite_case *it = b->entry->arg;
    const char *notes[] = {
        it->family->settings.own_statistics
            ? "The statistics of ComputeStatistics are left out, since each repetition runs in a "
              "process of its own."
            : NULL,
        gbench_flag_is_on("BENCHMARK_ENABLE_RANDOM_INTERLEAVING")
            ? "--benchmark_enable_random_interleaving is ignored; see -shuffle and cperf ab."
            : NULL,
        gbench_flag_text("BENCHMARK_PERF_COUNTERS")
            ? "--benchmark_perf_counters is ignored; use -counters."
            : NULL,
    };
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
        if (notes[i])
            b->driver->tell(WIRE_NOTE, "", 0, notes[i], NULL);
}

void case_run(cperf_bench *b)
{
    const struct suite_case *it = b->entry->arg;
    if (b->entry->iterations) {
        run.sized = true;
    } else {
        call_function(b);
        if (b->thread == 0 && run.sized && loop_is_ready())
            loop_report(b); /* max_iterations was read in this batch, which thus was the last */
    }
    if (run.sized)
        call_for_each_batch(b);
    if (b->thread == 0) {
        note_what_is_ignored(b);
        counters_send(b, it->family->settings.complexity_function);
    }
}
