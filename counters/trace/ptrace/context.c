/* Translates a thread's registers between the cache and the program. */
#include "counters/trace/ptrace/context.h"

#include "base/memory.h"
#include "counters/trace/code/rseq.h"
#include "counters/trace/code/translate.h"
#include "counters/trace/ptrace/markers.h"
#include "counters/trace/ptrace/watched.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/syscall.h>

bool context_at_trap(const struct traced_thread *thread)
{
    const struct code_cache *cache = thread->in_cache ? &thread->space->cache : NULL;
    return cache && thread->tracee.regs.rip == cache->remote + cache->trap_stop;
}

bool context_in_trap_routine(const struct traced_thread *thread)
{
    const struct code_cache *cache = &thread->space->cache;
    uint64_t offset = thread->tracee.regs.rip - cache->remote;
    return offset >= cache->trap_spilled && offset < cache->trap_end;
}

static void unspill(struct traced_thread *thread, unsigned registers, const uint64_t *values)
{
    for (unsigned reg = 0; reg < GPR_COUNT; reg++)
        if (registers >> reg & 1)
            *tracee_register(&thread->tracee, reg) = values[reg];
}

bool context_find(struct traced_thread *thread, struct code_point *point)
{
    if (!thread->in_cache)
        return false;
    const struct code_cache *cache = &thread->space->cache;
    const struct thread_area *area = thread->area->local;
    struct user_regs_struct *regs = &thread->tracee.regs;
    uint64_t offset = regs->rip - cache->remote;
    thread->in_cache = cache_find_point(cache, offset, point);
    if (thread->in_cache && point->at_origin) {
        thread->trap_pending |= offset == cache->trap_stop;
        if (context_in_trap_routine(thread))
            unspill(thread, TRAP_REGISTERS, area->trap_spills);
        regs->rip = cache->remote + area->origin;
        regs->orig_rax = -1ull;
        thread->in_cache = cache_find_point(cache, area->origin, point);
    }
    return thread->in_cache;
}

/* Leaves the counters as if the block had been entered, and cut off after `done` instructions. */
static void settle_counts(struct thread_set *set, struct traced_thread *thread,
                          struct code_block *block, struct code_point point)
{
    unsigned count = block->logged.instruction_count;
    if (!point.counted)
        thread->area->local->counters[block->index]++;
    if (point.done == count || !threads_counting(set))
        return;
    if (!block->cuts)
        block->cuts = xcalloc(count, sizeof *block->cuts);
    block->cuts[point.done]++;
    threads_add_instructions(set, thread, (int64_t)point.done - count);
}

static void settle_log(struct traced_thread *thread, struct code_block *block,
                       struct code_point point)
{
    struct thread_area *area = thread->area->local;
    uint64_t size = 8 * (1ull + block->logged.word_count);
    if (point.logged) {
        if (point.done == block->logged.instruction_count ||
            area->cursor - size < thread->area->consumed)
            return;
        area->cursor -= size;
    }
    if (point.done) {
        const struct code_block *prefix = cache_prefix(&thread->space->cache, block, point.done);
        area->log[(area->cursor - LOG_EMPTY) / 8] = prefix->index;
        area->cursor += 8 * (1ull + prefix->logged.word_count);
    }
}

static void finish_lookup(struct thread_set *set, struct traced_thread *thread,
                          struct code_point *point)
{
    struct code_cache *cache = &thread->space->cache;
    uint32_t number = thread->area->local->site;
    point->address = thread->area->local->target;
    point->paused = number == SITE_PAUSED;
    if (!source_find(&cache->source, point->address))
        source_refresh(&cache->source, thread->tracee.tid);
    if (number >= cache->site_count)
        return;
    cache_add_lookup(cache, number, point->address);
    const struct jump_site *site = &cache->sites[number];
    struct trace_edge edge = {{site->mapping, site->address},
                              {source_mapping(&cache->source, point->address), point->address},
                              .call = site->call};
    if (number > SITE_PAUSED && threads_counting(set))
        sums_add_edge(&set->sums, edge, 1);
}

/* The kernel kills a thread whose slot points at what is no longer a descriptor. */
static void disarm_rseq(struct traced_thread *thread)
{
    const struct code_cache *cache = &thread->space->cache;
    uint64_t slot = thread->area->local->rseq_slot, descriptor;
    if (source_read(&cache->source, slot, &descriptor, sizeof descriptor) &&
        descriptor - cache->remote < cache->size)
        source_write(&cache->source, slot, &(uint64_t){0}, sizeof descriptor);
}

void context_restore(struct thread_set *set, struct traced_thread *thread, struct code_point point)
{
    struct code_cache *cache = &thread->space->cache;
    unspill(thread, point.spilled, thread->area->local->spills);
    if (point.in_lookup)
        finish_lookup(set, thread, &point);
    struct code_block *block = point.block ? cache_block(cache, point.block) : NULL;
    if (block && block->logged.counted)
        settle_counts(set, thread, block, point);
    if (block && cache->settings.log)
        settle_log(thread, block, point);
    if (thread->area->local->cursor >= LOG_FULL)
        threads_drain_log(set, thread);
    if (cache->sections)
        disarm_rseq(thread);
    if (point.after_syscall)
        thread->tracee.regs.rcx = point.address;
    if (point.after_syscall && -thread->tracee.regs.rax == EINTR)
        thread->tracee.regs.orig_rax = thread->area->local->syscall;
    thread->tracee.regs.rip = point.address;
    thread->paused = point.paused;
    thread->in_cache = false;
}

void context_leave(struct thread_set *set, struct traced_thread *thread)
{
    struct code_point point;
    if (context_find(thread, &point))
        context_restore(set, thread, point);
}

void context_describe(struct traced_thread *thread)
{
    uint64_t slot = tracee_rseq_slot(&thread->tracee);
    thread->area->local->rseq_slot = slot ? slot : thread->area->remote + AREA(unused_slot);
    thread->area->local->fs_base = thread->tracee.regs.fs_base;
}

/* A thread that was stopped inside a restartable sequence has to start it again. */
static void abort_rseq(struct traced_thread *thread)
{
    struct code_source *source = &thread->space->cache.source;
    uint64_t slot = tracee_rseq_slot(&thread->tracee), descriptor;
    unsigned long long *rip = &thread->tracee.regs.rip;
    struct rseq_section section;
    if (slot && (source->memory_fd >= 0 || source_open(source, thread->tracee.tid)) &&
        source_read(source, slot, &descriptor, sizeof descriptor) &&
        rseq_read(source, descriptor, &section) && *rip >= section.start && *rip < section.end)
        *rip = section.abort;
}

static void prepare(struct thread_set *set, struct traced_thread *thread)
{
    struct user_regs_struct *regs = &thread->tracee.regs;
    struct error err;
    if (!tracee_is_64_bit(&thread->tracee)) {
        threads_refuse(set, "the program is 32-bit code, and the tracer follows only 64-bit code");
    } else if (regs->gs_base) {
        threads_refuse(set, "the program uses the %%gs register, which the tracer needs");
    } else {
        abort_rseq(thread);
        thread->area = space_take_area(thread->space, &thread->tracee, &err);
        if (thread->area) {
            regs->gs_base = thread->area->remote;
            watched_fill_table(&thread->space->cache);
            context_describe(thread);
            threads_met_denormals(thread);
            markers_update(set);
        } else if (errno == ESRCH || !tracee_load(&(struct tracee){.tid = thread->tracee.tid})) {
            return;
        } else {
            threads_refuse(set, "%s", err.text);
        }
    }
    tracee_bounce(&thread->tracee, 0);
}

static void release(struct thread_set *set, struct traced_thread *thread)
{
    if (thread->trap_pending && thread->space) { /* it would stop the process for good */
        thread->trap_pending = false;
        if (tracee_call(&thread->tracee, thread->space->gadget, (uint64_t[7]){SYS_getpid}) !=
            -ESRCH)
            tracee_bounce(&thread->tracee, 0);
        return;
    }
    if (thread->had_denormals)
        tracee_swap_denormal_flag(&thread->tracee, true);
    if (thread->area)
        thread->tracee.regs.gs_base = 0;
    if (tracee_resume(&thread->tracee, PTRACE_DETACH, 0))
        threads_remove(set, thread);
}

static void enter(struct thread_set *set, struct traced_thread *thread)
{
    struct code_cache *cache = &thread->space->cache;
    uint64_t address = thread->tracee.regs.rip;
    bool restarts =
        tracee_will_restart(&thread->tracee) || blocked_in_write(&cache->source, &thread->tracee);
    unsigned copy = (thread->paused ? COPY_PAUSED : 0) | (restarts ? COPY_RESTART : 0);
    struct translated found = translate(cache, address, copy);
    if (!found.code && !found.full && !found.refusal) {
        source_refresh(&cache->source, thread->tracee.tid);
        found = translate(cache, address, copy);
    }
    if (found.code) {
        thread->tracee.regs.rip = cache->remote + found.code;
        thread->in_cache = true;
        thread->area->local->syscall = thread->tracee.regs.orig_rax;
        if (blocked_resume(&thread->blocked, &cache->source, thread->area, &thread->tracee))
            thread->throttle.until_ns = 0;
        else
            throttle_resume(&thread->throttle, &thread->tracee, PTRACE_CONT);
    } else if (found.full) {
        thread->space->stale = set->parking = thread->parked = true;
    } else if (found.refusal) {
        threads_refuse(set, "the program %s, at %#" PRIx64, found.refusal, address);
        thread->parked = true;
    } else { /* no instruction is there, so let the CPU raise the signal for that */
        thread->stepping = true;
        tracee_resume(&thread->tracee, PTRACE_SINGLESTEP, 0);
    }
}

void context_proceed(struct thread_set *set, struct traced_thread *thread)
{
    thread->parked = false;
    if (set->releasing)
        release(set, thread);
    else if (set->parking)
        thread->parked = true;
    else if (thread->group_stopped)
        tracee_resume(&thread->tracee, PTRACE_LISTEN, 0);
    else if (!thread->space)
        tracee_resume(&thread->tracee, PTRACE_CONT, 0);
    else if (!thread->area)
        prepare(set, thread);
    else
        enter(set, thread);
}
