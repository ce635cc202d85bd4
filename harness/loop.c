/*
 * The two ends of CPERF_LOOP, and the pauses between them. Thread 0 is the process's main thread:
 * it talks to the driver and takes the readings, while the others wait at a barrier.
 */
#include "harness/loop.h"

#include "harness/arch.h"
#include "harness/markers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LEFT_EARLY "the body left CPERF_LOOP early; use continue, cperf_fail or cperf_skip"

/* The two clocks at one instant. */
struct instant {
    uint64_t ns, ticks;
};

static struct {
    cperf_bench *benches;
    pthread_barrier_t barrier;
    struct instant origin;
    struct wire_run run;
    struct wire_batch batch;
    enum edge_scope pause_scope;
    bool is_ready, finished;
} loop;

static struct instant instant_now(void)
{
    struct instant best = {0};
    uint64_t least = UINT64_MAX;
    for (int try = 0; try < 3; try++) { /* any one try may be interrupted */
        uint64_t before = arch_ticks(), ns = clock_now(), gap = arch_ticks() - before;
        if (gap < least)
            best = (struct instant){ns, before + gap / 2};
        least = MIN(least, gap);
    }
    return best;
}

static double ns_per_tick(void)
{
    struct instant now = instant_now();
    return (double)(now.ns - loop.origin.ns) / (double)MAX(now.ticks - loop.origin.ticks, 1);
}

void loop_meet(const cperf_bench *b)
{
    if (b->threads > 1)
        pthread_barrier_wait(&loop.barrier);
}

static inline uint64_t thread_cpu_ns(void)
{
    return loop.run.flags & WIRE_RUN_LOOP_CPU ? clock_read(CLOCK_THREAD_CPUTIME_ID) : 0;
}

/* The innermost edges, which each looping thread crosses for itself. */
static inline void enter_body(cperf_bench *b)
{
    if (loop.run.flags & WIRE_RUN_STACK)
        stack_paint(&b->stack);
    if (loop.run.flags & WIRE_RUN_MARKERS)
        marker_collect(true, false);
}

static inline void leave_body(cperf_bench *b, enum edge_scope scope)
{
    if (loop.run.flags & WIRE_RUN_MARKERS)
        marker_collect(false, scope == WHOLE_PROCESS);
    if (loop.run.flags & WIRE_RUN_STACK)
        stack_inspect(&b->stack);
}

static void open_batch(cperf_bench *first, unsigned threads)
{
    loop.batch = (struct wire_batch){0};
    for (unsigned i = 0; i < threads; i++) {
        first[i].share = loop.run.iterations / threads + (i < loop.run.iterations % threads);
        first[i].pauses = first[i].cpu_ns = 0;
        first[i].sums = (struct thread_sums){0};
    }
    if (loop.run.flags & WIRE_RUN_CLOCK)
        loop.batch.clock_ghz[0] = arch_clock_ghz();
    if (loop.run.flags & WIRE_RUN_SCHEDULE)
        schedule_open(&loop.batch);
    if (loop.run.flags & WIRE_RUN_MARKERS)
        marker_batch_start();
    edge_open(&first->sums, loop.run.flags, WHOLE_PROCESS);
}

/*
 * A batch lasts from its first thread's start to its last thread's stop, less the threads' mean
 * pause. Pauses are timed in ticks, which cost less to read than the clock.
 */
static void time_batch(const cperf_bench *first, unsigned threads, struct wire_batch *batch)
{
    unsigned busy = (unsigned)MAX(1, MIN(threads, batch->iterations));
    uint64_t spans_ns = 0, ticks = 0;
    double manual_ns = 0;
    batch->start_ns = UINT64_MAX;
    for (const cperf_bench *b = first; b < first + busy; b++) {
        batch->start_ns = MIN(batch->start_ns, b->start_ns);
        batch->stop_ns = MAX(batch->stop_ns, b->stop_ns);
        batch->pauses += b->pauses;
        spans_ns += b->stop_ns - b->start_ns;
        ticks += b->ticks;
        batch->loop_cpu_ns += b->cpu_ns;
        manual_ns += b->manual_ns;
    }
    batch->timed_ns = batch->stop_ns - batch->start_ns;
    if (batch->pauses) {
        uint64_t running_ns = (uint64_t)MIN((double)ticks * ns_per_tick(), (double)spans_ns);
        batch->timed_ns -= (spans_ns - running_ns) / busy;
    }
    /* The CPU clock is read outside the wall clock, and is slow to read. */
    batch->loop_cpu_ns = MIN(batch->loop_cpu_ns, batch->timed_ns * busy);
    if (first->entry->manual_time && batch->iterations && !(loop.run.flags & WIRE_RUN_PAUSE_PROBE))
        batch->timed_ns = (uint64_t)(manual_ns / busy + 0.5);
}

static void close_batch(cperf_bench *first, unsigned threads)
{
    edge_close(&first->sums, loop.run.flags, WHOLE_PROCESS);
    if (loop.run.flags & WIRE_RUN_MARKERS)
        marker_batch_stop();
    if (loop.run.flags & WIRE_RUN_SCHEDULE)
        schedule_close(&loop.batch);
    if (loop.run.flags & WIRE_RUN_CLOCK)
        loop.batch.clock_ghz[1] = arch_clock_ghz();
    for (unsigned i = 0; i < threads; i++) {
        loop.batch.iterations += first[i].share;
        thread_sums_add(&first[i].sums, &loop.batch);
        loop.batch.stack_bytes = MAX(loop.batch.stack_bytes, first[i].stack.depth);
    }
    time_batch(first, threads, &loop.batch);
}

void loop_report(const cperf_bench *b)
{
    if (b->thread == 0)
        b->driver->ran(&loop.batch);
}

static inline void start_clock(cperf_bench *b)
{
    b->stage = RUNNING;
    b->cpu_ns -= thread_cpu_ns();
    b->ticks = -arch_ticks();
    b->start_ns = clock_now();
}

static inline void stop_clock(cperf_bench *b)
{
    b->stop_ns = clock_now();
    b->ticks += arch_ticks();
    b->cpu_ns += thread_cpu_ns();
}

/* The names that the benchmark's author knows. */
struct loop_words {
    const char *pause, *resume, *loop;
};

static struct loop_words words_of(const cperf_bench *b)
{
    return b->entry->describe ? (struct loop_words){"PauseTiming", "ResumeTiming", "the loop"}
                              : (struct loop_words){"cperf_pause", "cperf_resume", "CPERF_LOOP"};
}

static _Noreturn __attribute__((noinline)) void misplaced(cperf_bench *b, bool pausing)
{
    struct loop_words words = words_of(b);
    if (b->stage == PAUSED)
        cperf_fail(b, "%s was called twice without %s", words.pause, words.resume);
    if (b->stage == RUNNING)
        cperf_fail(b, "%s was called without %s", words.resume, words.pause);
    cperf_fail(b, "%s was called outside %s", pausing ? words.pause : words.resume, words.loop);
}

__attribute__((noinline)) void cperf_pause(cperf_bench *b)
{
    uint64_t now = arch_ticks();
    if (b->stage != RUNNING)
        misplaced(b, true);
    leave_body(b, loop.pause_scope);
    b->cpu_ns += thread_cpu_ns();
    edge_close(&b->sums, loop.run.flags, loop.pause_scope);
    b->stage = PAUSED;
    b->ticks += now;
    b->pauses++;
}

__attribute__((noinline)) void cperf_resume(cperf_bench *b)
{
    if (b->stage != PAUSED)
        misplaced(b, false);
    b->stage = RUNNING;
    edge_open(&b->sums, loop.run.flags, loop.pause_scope);
    b->cpu_ns -= thread_cpu_ns();
    enter_body(b);
    b->ticks -= arch_ticks();
}

static void probe_pauses(cperf_bench *b)
{
    open_batch(b, 1);
    start_clock(b);
    for (uint64_t left = b->share; left; left--) {
        cperf_pause(b);
        cperf_resume(b);
        __asm__ volatile("" : "+r"(left));
    }
    stop_clock(b);
    close_batch(b, 1);
    loop_report(b);
}

void loop_fetch(cperf_bench *b)
{
    if (b->thread > 0)
        return;
    if (!loop.is_ready)
        b->driver->ready();
    loop.is_ready = true;
    bool more;
    while ((more = b->driver->next(&loop.run)) && loop.run.flags & WIRE_RUN_PAUSE_PROBE)
        probe_pauses(b);
    loop.finished = !more;
    const struct registry_entry *entry = b->entry;
    if (entry->threads && loop.run.iterations)
        loop.run.iterations = entry->iterations ? entry->iterations * entry->threads
                                                : roundup(loop.run.iterations, entry->threads);
}

bool loop_is_ready(void)
{
    return loop.is_ready;
}

uint64_t loop_planned(const cperf_bench *b)
{
    return loop.finished ? LEAVE_LOOP : loop.run.iterations / b->threads;
}

uint64_t loop_start(cperf_bench *b)
{
    if (b->thread == 0 && !loop.finished)
        open_batch(b, b->threads);
    loop_meet(b);
    if (loop.finished) {
        b->stage = AFTER_LOOP;
        return LEAVE_LOOP;
    }
    start_clock(b);
    enter_body(b);
    return b->share;
}

void loop_stop(cperf_bench *b)
{
    leave_body(b, THIS_THREAD);
    stop_clock(b);
}

void loop_close(cperf_bench *b)
{
    if (b->stage == PAUSED)
        cperf_fail(b, "an iteration ended paused; call %s before the body ends",
                   words_of(b).resume);
    b->iterations += loop.run.iterations;
    /* The process's CPU time lags by up to a tick for a thread that has not asked for its own. */
    if (b->thread > 0 && loop.run.flags & WIRE_RUN_USAGE)
        clock_read(CLOCK_THREAD_CPUTIME_ID);
    loop_meet(b);
    if (b->thread == 0)
        close_batch(b, b->threads);
}

uint64_t cperf_loop_begin_(cperf_bench *b)
{
    if (b->stage != BEFORE_LOOP)
        cperf_fail(b, "CPERF_LOOP was entered a second time; a benchmark has one measured loop");
    loop_meet(b);
    loop_fetch(b);
    return loop_start(b);
}

uint64_t cperf_loop_next_(cperf_bench *b, uint64_t left)
{
    loop_stop(b);
    if (left)
        cperf_fail(b, LEFT_EARLY);
    loop_close(b);
    loop_report(b);
    loop_fetch(b);
    return loop_start(b);
}

static void *run_thread(void *bench)
{
    cperf_bench *b = bench;
    b->stack.top = stack_here();
    b->entry->fn(b);
    if (b->stage == BEFORE_LOOP)
        cperf_fail(b, "the benchmark returned without entering CPERF_LOOP");
    if (b->stage != AFTER_LOOP)
        cperf_fail(b, LEFT_EARLY);
    return NULL;
}

void loop_run(const struct registry_entry *entry, unsigned threads, const struct driver *driver)
{
    threads = MAX(entry->traits & CPERF_PARALLEL_ ? threads : entry->threads, 1);
    cperf_bench model = {.threads = threads, .entry = entry, .driver = driver};
    cperf_bench *benches = aligned_alloc(_Alignof(cperf_bench), threads * sizeof model);
    if (!benches || pthread_barrier_init(&loop.barrier, NULL, threads) != 0)
        cperf_fail(&model, "cannot prepare %u threads: out of memory", threads);
    loop.benches = benches;
    loop.origin = instant_now();
    loop.pause_scope = threads > 1 ? THIS_THREAD : WHOLE_PROCESS;
    for (; model.thread < threads; model.thread++)
        benches[model.thread] = model;
    for (unsigned i = 1; i < threads; i++) {
        int code = pthread_create(&benches[i].id, NULL, run_thread, &benches[i]);
        if (code != 0)
            cperf_fail(benches, "cannot start thread %u of %u: %s", i, threads, strerror(code));
    }
    run_thread(benches);
    for (unsigned i = 1; i < threads; i++)
        pthread_join(benches[i].id, NULL);
    report_send(driver);
}
