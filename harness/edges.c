/* Readings nest, the most sensitive innermost, so that each counts little of the others. */
#include "harness/edges.h"

#include "base/clock.h"
#include "harness/driver.h"
#include "harness/heap_trace.h"
#include "harness/sample_trace.h"

#include <errno.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define OPENING UINT64_MAX /* a factor of -1 */
#define CLOSING UINT64_C(1)

static void add_heap(struct thread_sums *sums, uint64_t sign, enum edge_scope scope)
{
    struct heap_totals now = scope == WHOLE_PROCESS ? heap_all_threads() : heap_this_thread();
    sums->heap.allocations += sign * now.allocations;
    sums->heap.bytes += sign * now.bytes;
}

static void add_usage(struct thread_sums *sums, uint64_t sign, enum edge_scope scope)
{
    struct rusage usage = {0};
    getrusage(scope == WHOLE_PROCESS ? RUSAGE_SELF : RUSAGE_THREAD, &usage);
    sums->page_faults += sign * (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    sums->context_switches += sign * (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
}

static void add_cpu_time(struct thread_sums *sums, uint64_t sign, enum edge_scope scope)
{
    clockid_t clock = scope == WHOLE_PROCESS ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID;
    sums->cpu_ns += sign * clock_read(clock);
}

static void add_counters(struct thread_sums *sums, uint64_t sign)
{
    uint64_t words[WIRE_COUNTER_WORDS];
    int users_errno = errno;
    ssize_t size = read(attached_fd(WIRE_SLOT_COUNTERS), words, sizeof words);
    /* A thread that is starting or ending has only a part of the group. */
    for (int retries = 0; size < 0 && errno == ECHILD && retries < 100000; retries++) {
        sched_yield();
        size = read(attached_fd(WIRE_SLOT_COUNTERS), words, sizeof words);
    }
    errno = users_errno;
    uint64_t count = size > 0 ? (uint64_t)size / sizeof *words : 0;
    if (!count || (sums->counter_words && sums->counter_words != count))
        sums->counters_failed = true;
    sums->counter_words = count;
    for (uint64_t i = 0; i < count; i++)
        sums->counters[i] += sign * words[i];
}

void edge_open(struct thread_sums *sums, uint32_t run_flags, enum edge_scope scope)
{
    if (run_flags & WIRE_RUN_SAMPLES)
        sample_trace_edge(true, scope == WHOLE_PROCESS);
    if (run_flags & WIRE_RUN_HEAP)
        heap_trace_edge(true, scope == WHOLE_PROCESS);
    add_heap(sums, OPENING, scope);
    if (run_flags & WIRE_RUN_USAGE) {
        add_usage(sums, OPENING, scope);
        add_cpu_time(sums, OPENING, scope);
    }
    if (run_flags & WIRE_RUN_COUNTERS && scope == WHOLE_PROCESS)
        add_counters(sums, OPENING);
}

void edge_close(struct thread_sums *sums, uint32_t run_flags, enum edge_scope scope)
{
    if (run_flags & WIRE_RUN_COUNTERS && scope == WHOLE_PROCESS)
        add_counters(sums, CLOSING);
    if (run_flags & WIRE_RUN_USAGE) {
        add_cpu_time(sums, CLOSING, scope);
        add_usage(sums, CLOSING, scope);
    }
    add_heap(sums, CLOSING, scope);
    if (run_flags & WIRE_RUN_HEAP)
        heap_trace_edge(false, scope == WHOLE_PROCESS);
    if (run_flags & WIRE_RUN_SAMPLES)
        sample_trace_edge(false, scope == WHOLE_PROCESS);
}

static void add_schedule(struct wire_batch *batch, uint64_t sign)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    batch->sleeps += sign * (uint64_t)usage.ru_nvcsw;
    batch->others_cpu_ns += sign * clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

void schedule_open(struct wire_batch *batch)
{
    add_schedule(batch, OPENING);
    batch->own_cpu_ns = -clock_read(CLOCK_THREAD_CPUTIME_ID);
}

void schedule_close(struct wire_batch *batch)
{
    batch->own_cpu_ns += clock_read(CLOCK_THREAD_CPUTIME_ID);
    add_schedule(batch, CLOSING);
    batch->others_cpu_ns -= MIN(batch->others_cpu_ns, batch->own_cpu_ns);
}

void thread_sums_add(const struct thread_sums *sums, struct wire_batch *batch)
{
    batch->allocations += sums->heap.allocations;
    batch->allocated_bytes += sums->heap.bytes;
    batch->cpu_ns += sums->cpu_ns;
    batch->page_faults += sums->page_faults;
    batch->context_switches += sums->context_switches;
    for (; !sums->counters_failed && batch->counter_words < sums->counter_words;
         batch->counter_words++)
        batch->counters[batch->counter_words] = sums->counters[batch->counter_words];
}
