/* The tracer's thread, to which ptrace binds the tracees, and the requests that it serves. */
#include "counters/trace/tracer.h"

#include "base/clock.h"
#include "base/memory.h"
#include "counters/trace/ptrace/control.h"
#include "counters/trace/ptrace/events.h"
#include "counters/trace/ptrace/fixed_cpu.h"
#include "counters/trace/ptrace/markers.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    DEFAULT_CACHE_SIZE = 64 << 20,
    LEAST_CACHE_SIZE = 1 << 20,
    MOST_CACHE_SIZE = 1 << 30,
    WAKE_INTERVAL_NS = MILLISECOND,
};

#define WAKE_SIGNAL (SIGRTMIN + 1)

struct trace_request {
    void (*serve)(struct thread_set *set, struct trace_request *request); /* NULL to close */
    pid_t pid;
    uint64_t start, end;
    struct trace_sink sink;
    struct trace_counts *counts;
    bool *answer;
};

struct tracer {
    struct thread_set set;
    pthread_t thread;
    struct trace_request *_Atomic request;
    sem_t served;
    struct error *err; /* the caller's, while it waits */
    bool ok;
};

static void wake(int signal)
{
    (void)signal;
}

static void *serve_requests(void *argument)
{
    struct tracer *tracer = argument;
    struct thread_set *set = &tracer->set;
    for (;;) {
        struct trace_request *request = tracer->request;
        if (set->parking && !set->releasing) {
            control_park(set);
            control_resume(set);
        } else if (request) {
            tracer->request = NULL;
            if (!request->serve)
                break;
            if (!set->refused)
                request->serve(set, request);
            if (set->refused) {
                control_release(set);
                *tracer->err = set->refusal;
            }
            tracer->ok = !set->refused;
            sem_post(&tracer->served);
        } else if (hash_first(&set->threads)) {
            events_answer(set);
        } else {
            pause();
        }
    }
    control_release(set);
    sem_post(&tracer->served);
    return NULL;
}

/* The signal is lost if it comes just before the thread blocks, so it is sent until it has worked.
 */
static bool ask(struct tracer *tracer, struct trace_request request, struct error *err)
{
    tracer->err = err;
    tracer->request = &request;
    struct timespec soon;
    do {
        pthread_kill(tracer->thread, WAKE_SIGNAL);
        uint64_t ns = clock_now() + WAKE_INTERVAL_NS;
        soon = (struct timespec){(time_t)(ns / SECOND), (long)(ns % SECOND)};
    } while (sem_clockwait(&tracer->served, CLOCK_MONOTONIC, &soon) != 0);
    return tracer->ok;
}

static void serve_attach(struct thread_set *set, struct trace_request *request)
{
    struct error err;
    if ((set->options.fixed_cpu && !fixed_cpu_check(&err)) ||
        !control_attach(set, request->pid, &err))
        threads_refuse(set, "%s", err.text);
    else
        control_resume(set);
}

static bool start_thread(struct tracer *tracer, struct error *err)
{
    pthread_attr_t attributes;
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, WAKE_SIGNAL);
    sigaction(WAKE_SIGNAL, &(struct sigaction){.sa_handler = wake}, NULL);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &blocked);
    errno = pthread_create(&tracer->thread, &attributes, serve_requests, tracer);
    bool ok = errno == 0 || error_errno(err, "cannot start the tracer's thread");
    pthread_attr_destroy(&attributes);
    return ok;
}

struct tracer *tracer_open(pid_t pid, const struct trace_options *options, struct error *err)
{
    struct tracer *tracer = xcalloc(1, sizeof *tracer);
    size_t size = options->cache_size ? options->cache_size : DEFAULT_CACHE_SIZE;
    tracer->set.options = *options;
    tracer->set.options.cache_size =
        MIN(MAX(size, LEAST_CACHE_SIZE), MOST_CACHE_SIZE) / TRACE_PAGE * TRACE_PAGE;
    sem_init(&tracer->served, 0, 0);
    if (!start_thread(tracer, err)) {
        free(tracer);
        return NULL;
    }
    if (ask(tracer, (struct trace_request){serve_attach, .pid = pid}, err))
        return tracer;
    tracer_close(tracer);
    return NULL;
}

void tracer_close(struct tracer *tracer)
{
    if (!tracer)
        return;
    ask(tracer, (struct trace_request){0}, NULL);
    pthread_join(tracer->thread, NULL);
    sem_destroy(&tracer->served);
    sums_free(&tracer->set.sums);
    call_tree_free(&tracer->set.calls);
    hash_free(&tracer->set.mappings);
    free(tracer);
}

static void serve_writes(struct thread_set *set, struct trace_request *request)
{
    control_park(set);
    FOR_EACH_THREAD(thread, set)
        if (thread->parked && thread->area)
            *request->answer |= blocked_in_write(&thread->space->cache.source, &thread->tracee);
    control_resume(set);
}

bool tracer_holds_a_write(struct tracer *tracer)
{
    bool holds = false;
    struct error refusal;
    return ask(tracer, (struct trace_request){serve_writes, .answer = &holds}, &refusal) && holds;
}

static void serve_harness(struct thread_set *set, struct trace_request *request)
{
    control_park(set);
    FOR_EACH_THREAD(thread, set) {
        if (thread->pid != request->pid || !thread->space)
            continue;
        struct cache_settings *settings = &thread->space->cache.settings;
        settings->harness_start = request->start;
        settings->harness_end = request->end;
        thread->space->stale = true;
        set->harness_pid = request->pid;
    }
    if (set->harness_pid != request->pid)
        threads_refuse(set, "the program has already ended");
    struct trace_counts so_far;
    threads_take(set, &so_far);
    trace_counts_free(&so_far);
    markers_update(set);
    control_resume(set);
}

bool tracer_set_harness(struct tracer *tracer, pid_t pid, uint64_t start, uint64_t end,
                        struct error *err)
{
    return ask(tracer, (struct trace_request){serve_harness, pid, .start = start, .end = end}, err);
}

static void serve_sink(struct thread_set *set, struct trace_request *request)
{
    control_park(set);
    threads_set_sink(set, request->sink);
    control_resume(set);
}

bool tracer_set_sink(struct tracer *tracer, const struct trace_sink *sink, struct error *err)
{
    struct trace_request request = {serve_sink, .sink = sink ? *sink : (struct trace_sink){0}};
    return ask(tracer, request, err);
}

static void serve_take(struct thread_set *set, struct trace_request *request)
{
    control_park(set);
    threads_take(set, request->counts);
    control_resume(set);
}

bool tracer_take(struct tracer *tracer, struct trace_counts *counts, struct error *err)
{
    *counts = (struct trace_counts){0};
    if (ask(tracer, (struct trace_request){serve_take, .counts = counts}, err))
        return true;
    trace_counts_free(counts);
    return false;
}
