/* Strings blocks together into traces. */
#include "counters/trace/code/translate.h"

#include "counters/trace/code/rseq.h"

#include <sys/param.h>

enum {
    TRACE_LENGTH = 64, /* instructions; a longer trace repeats more of other traces */
    AHEAD_LENGTH = 96, /* instructions; more would cost more time than the traps that it saves */
};

/* A trace stays in one mapping, on one side of the harness's edges and outside rseq sections. */
static uint64_t find_limit(const struct translation *t, uint64_t address)
{
    const struct cache_settings *settings = &t->cache->settings;
    const struct rseq_section *section = rseq_next(t->cache, address);
    uint64_t limit = MIN(t->range->mapping->limit, section ? section->start : UINT64_MAX);
    if (t->in_harness)
        return MIN(limit, settings->harness_end);
    return address < settings->harness_start ? MIN(limit, settings->harness_start) : limit;
}

static void decode_next(struct translation *t, uint64_t address)
{
    block_decode(t, address, find_limit(t, address));
    if (rseq_discover(t))
        block_decode(t, address, find_limit(t, address));
}

/* Returns the number of instructions. */
static unsigned emit_trace(struct translation *t, struct code_target *target)
{
    struct code_cache *cache = t->cache;
    uint64_t limit = find_limit(t, target->address);
    unsigned total = 0;
    for (decode_next(t, target->address); t->count;) {
        bool runs_on = block_emit(t, total == 0);
        const struct source_instruction *last = &t->instructions[t->count - 1];
        enum x86_flow flow = last->flow;
        uint64_t next = last->next;
        target->size = (uint32_t)(next - target->address);
        total += t->count;
        if (t->exit)
            cache_link(cache, t->exit, last->target, t->paused);
        if (flow == FLOWS_CALL)
            cache_add_lookup(cache, t->paused ? SITE_PAUSED : SITE_PLAIN, next);
        t->count = 0;
        if (runs_on && total < TRACE_LENGTH && next < limit)
            decode_next(t, next);
        if (!runs_on || t->count)
            continue;
        if (flow == FLOWS_BRANCH)
            block_emit_empty(t, next);
        block_emit_border(t, next);
        cache_link(cache, emit_jump(&t->e, 0), next, t->paused);
    }
    return total;
}

static void emit_restart(struct translation *t, struct code_target *target)
{
    struct emitter *e = &t->e;
    block_emit_border(t, target->address - 2);
    EMIT(e, 0x0f, 0x05);
    target->code = emit_offset(e);
    e->state = (struct code_point){target->address, .paused = t->paused, .after_syscall = true};
    emit_point(e);
    block_emit_syscall_return(t, target->address);
}

/* Returns about how many instructions that took. */
static unsigned translate_target(struct code_cache *cache, struct code_target *target,
                                 const char **refusal)
{
    uint64_t address = target->address;
    struct translation t; /* too large to clear for each trace */
    t.cache = cache;
    t.e = (struct emitter){.memory = cache->memory, .zone = &cache->hot};
    t.range = source_find(&cache->source, address);
    t.paused = target->copy & COPY_PAUSED;
    t.in_harness =
        address >= cache->settings.harness_start && address < cache->settings.harness_end;
    t.section = rseq_next(cache, address);
    t.instructions[0].refusal = NULL;
    uint32_t code = emit_offset(&t.e);
    unsigned length = 1;
    if (target->copy & COPY_RESTART) {
        emit_restart(&t, target);
    } else if (!t.range) {
        return length;
    } else if (t.section && t.section->start == address) {
        target->size = (uint32_t)(t.section->end - address);
        if (rseq_translate(&t))
            cache_publish(cache, target, code);
        else
            *refusal = "has a restartable sequence (rseq) that is too long or makes calls";
    } else if ((length = emit_trace(&t, target))) {
        cache_publish(cache, target, code);
    } else {
        *refusal = t.instructions[0].refusal;
    }
    return length;
}

struct translated translate(struct code_cache *cache, uint64_t address, unsigned copy)
{
    if (!cache_has_room(cache))
        return (struct translated){.full = true};
    struct code_target *target = targets_get(&cache->targets, address, copy);
    struct translated result = {0};
    if (!target->code) {
        source_forget(&cache->source);
        cache->wanted_count = 0;
        unsigned total = translate_target(cache, target, &result.refusal);
        const char *unreached;
        for (size_t i = 0; i < cache->wanted_count && total < AHEAD_LENGTH; i++)
            if (!cache->wanted[i]->code && cache_has_room(cache))
                total += translate_target(cache, cache->wanted[i], &unreached);
        /* A sequence that was found ahead may have displaced it. */
        if (!target->code && !result.refusal && !(result.full = !cache_has_room(cache)))
            translate_target(cache, target, &result.refusal);
    }
    cache->wanted_count = 0;
    result.code = target->code;
    return result;
}
