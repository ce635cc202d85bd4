/* Keeps the threads' records, and gathers their counts before any are lost. */
#include "counters/trace/ptrace/threads.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

struct traced_thread *threads_find(const struct thread_set *set, pid_t tid)
{
    return hash_find(&set->threads, &tid, sizeof tid);
}

struct traced_thread *threads_add(struct thread_set *set, pid_t tid)
{
    struct traced_thread *thread = hash_add(&set->threads, &tid, sizeof tid, sizeof *thread);
    thread->tracee.tid = tid;
    thread->number = set->thread_numbers++;
    return thread;
}

void threads_remove(struct thread_set *set, struct traced_thread *thread)
{
    threads_move(set, thread, NULL);
    hash_remove(&set->threads, thread);
}

static bool wants_log(const struct thread_set *set)
{
    return set->sink.consume || set->options.detail == TRACE_CALLERS;
}

struct traced_space *threads_new_space(struct thread_set *set)
{
    struct traced_space *space =
        space_new(set->space_numbers++, set->options.cache_size, &set->mappings);
    space->cache.settings = (struct cache_settings){.log = wants_log(set),
                                                    .edges = set->options.detail != TRACE_TOTALS,
                                                    .fixed_cpu = set->options.fixed_cpu};
    return space;
}

static void fold(struct thread_set *set, struct traced_space *space)
{
    callers_fold(&set->calls, &set->sums);
    sums_fold(&set->sums, &space->cache, set->options.detail == TRACE_SITES);
}

static void retire_blocks(struct thread_set *set, struct traced_space *space)
{
    fold(set, space);
    for (size_t i = 0; set->sink.forget && i < space->cache.block_count; i++)
        if (space->cache.blocks[i]->user)
            set->sink.forget(set->sink.context, space->cache.blocks[i]);
}

void threads_move(struct thread_set *set, struct traced_thread *thread, struct traced_space *space)
{
    threads_collect(set, thread);
    if (thread->area)
        thread->area->taken = false;
    if (thread->space && --thread->space->thread_count == 0) {
        retire_blocks(set, thread->space);
        space_free(thread->space);
    }
    call_stack_free(&thread->stack);
    thread->area = NULL;
    thread->space = space;
    if (space)
        space->thread_count++;
}

void threads_flush(struct thread_set *set)
{
    threads_collect_all(set);
    FOR_EACH_THREAD(thread, set) {
        if (thread->space && thread->space->stale) {
            retire_blocks(set, thread->space);
            space_reset(thread->space);
        }
    }
}

void threads_set_sink(struct thread_set *set, struct trace_sink sink)
{
    FOR_EACH_THREAD(thread, set)
        if (thread->space)
            thread->space->stale = true;
    threads_flush(set);
    set->sink = sink;
    FOR_EACH_THREAD(thread, set)
        if (thread->space)
            thread->space->cache.settings.log = wants_log(set);
}

static void consume_log(struct thread_set *set, struct traced_thread *thread)
{
    struct shared_area *area = thread->area;
    uint64_t cursor = __atomic_load_n(&area->local->cursor, __ATOMIC_ACQUIRE);
    if (cursor <= area->consumed)
        return;
    struct trace_batch batch = {thread->number,
                                thread->space->number,
                                threads_counting(set),
                                thread->space->cache.blocks,
                                area->local->log + (area->consumed - LOG_EMPTY) / 8,
                                area->local->log + (cursor - LOG_EMPTY) / 8};
    area->consumed = cursor;
    if (set->options.detail == TRACE_CALLERS)
        callers_consume(&set->calls, &thread->stack, batch, &set->sums);
    if (set->sink.consume)
        set->sink.consume(set->sink.context, &batch);
}

void threads_drain_log(struct thread_set *set, struct traced_thread *thread)
{
    consume_log(set, thread);
    thread->area->local->cursor = thread->area->consumed = LOG_EMPTY;
}

void threads_add_instructions(struct thread_set *set, const struct traced_thread *thread,
                              int64_t count)
{
    struct trace_thread_count who = {thread->number, thread->pid, thread->tracee.tid, 0};
    if (count)
        sums_add_thread(&set->sums, who, count);
}

void threads_collect(struct thread_set *set, struct traced_thread *thread)
{
    struct shared_area *area = thread->area;
    if (!area)
        return;
    const struct code_cache *cache = &thread->space->cache;
    size_t count = MIN(cache->block_count, BLOCK_LIMIT);
    bool counting = threads_counting(set);
    int64_t instructions = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t counter = __atomic_load_n(&area->local->counters[i], __ATOMIC_RELAXED);
        int64_t runs = (int64_t)(counter - area->collected[i]);
        if (!runs)
            continue;
        area->collected[i] = counter;
        if (counting) {
            cache_block(cache, i)->runs += runs;
            instructions += runs * cache->blocks[i]->instruction_count;
        }
    }
    threads_add_instructions(set, thread, instructions);
    consume_log(set, thread);
}

void threads_collect_all(struct thread_set *set)
{
    FOR_EACH_THREAD(thread, set)
        threads_collect(set, thread);
}

void threads_place_edges(struct thread_set *set, struct traced_space *space)
{
    if (!space->cache.settings.edges)
        return;
    threads_collect_all(set);
    fold(set, space);
}

bool threads_met_denormals(struct traced_thread *thread)
{
    bool met = thread->area && tracee_swap_denormal_flag(&thread->tracee, false);
    thread->had_denormals |= met;
    return met;
}

void threads_take(struct thread_set *set, struct trace_counts *counts)
{
    threads_collect_all(set);
    FOR_EACH_THREAD(thread, set) {
        set->denormals |= threads_met_denormals(thread);
        if (thread->space)
            fold(set, thread->space);
    }
    sums_take(&set->sums, counts);
    counts->denormals = set->denormals;
    set->denormals = false;
}

void threads_refuse(struct thread_set *set, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!set->refused)
        vsnprintf(set->refusal.text, sizeof set->refusal.text, format, args);
    va_end(args);
    set->refused = set->parking = true;
}
