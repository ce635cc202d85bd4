/* Finds restartable sequences, and translates them so that the kernel still restarts them. */
#include "counters/trace/code/rseq.h"

#include "base/memory.h"

#include <linux/rseq.h>
#include <string.h>

enum { LONGEST_SECTION = 512, MOST_INSTRUCTIONS = 96, KNOWN_FLAGS = 7, LOWEST_MAPPING = 1 << 16 };

bool rseq_read(const struct code_source *source, uint64_t address, struct rseq_section *section)
{
    struct rseq_cs cs;
    if (address % sizeof cs || address < LOWEST_MAPPING ||
        !source_read(source, address, &cs, sizeof cs) || cs.version || cs.flags > KNOWN_FLAGS ||
        !cs.post_commit_offset || cs.abort_ip - cs.start_ip < cs.post_commit_offset)
        return false;
    *section = (struct rseq_section){cs.start_ip, cs.start_ip + cs.post_commit_offset, cs.abort_ip,
                                     .flags = cs.flags};
    const struct code_range *range = source_find(source, cs.start_ip);
    return range && cs.post_commit_offset <= range->mapping->limit - cs.start_ip &&
           source_find(source, cs.abort_ip) &&
           source_read(source, cs.abort_ip - 4, &section->signature, 4);
}

const struct rseq_section *rseq_next(const struct code_cache *cache, uint64_t address)
{
    const struct rseq_section *next = NULL;
    for (size_t i = 0; i < cache->section_count; i++)
        if (cache->sections[i].start >= address &&
            (!next || cache->sections[i].start < next->start))
            next = &cache->sections[i];
    return next;
}

static uint64_t taken_address(const struct source_instruction *d)
{
    if (d->zydis.mnemonic == ZYDIS_MNEMONIC_LEA && d->relative)
        return d->target;
    bool loads_constant = d->zydis.mnemonic == ZYDIS_MNEMONIC_MOV &&
                          d->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    return loads_constant ? d->operands[1].imm.value.u : 0;
}

bool rseq_discover(struct translation *t)
{
    struct code_cache *cache = t->cache;
    bool found = false;
    for (unsigned i = 0; i < t->count; i++) {
        struct rseq_section section;
        if (!rseq_read(&cache->source, taken_address(&t->instructions[i]), &section))
            continue;
        const struct rseq_section *known = rseq_next(cache, section.start);
        if (known && known->start == section.start)
            continue;
        cache_invalidate(cache, section.start, section.end);
        *ARRAY_PUSH(cache->sections, cache->section_count) = section;
        found = true;
    }
    return found;
}

/* Indexed by the distance from the section's start. */
struct section_plan {
    bool starts_instruction[LONGEST_SECTION], is_target[LONGEST_SECTION];
    uint32_t code[LONGEST_SECTION], exit[LONGEST_SECTION];
    uint64_t target[LONGEST_SECTION];
};

static bool plan_section(struct translation *t, struct section_plan *plan)
{
    const struct rseq_section *section = t->section;
    uint64_t address = section->start, size = section->end - section->start;
    unsigned total = 0;
    while (address < section->end && size <= LONGEST_SECTION) {
        block_decode(t, address, address + 1);
        const struct source_instruction *d = t->instructions;
        bool jumps = d->direct && d->flow != FLOWS_CALL && d->next != section->end;
        if (!t->count || ++total > MOST_INSTRUCTIONS || (d->flow != FLOWS_ON && !jumps))
            return false;
        plan->starts_instruction[address - section->start] = true;
        if (jumps && d->target - section->start < size)
            plan->is_target[d->target - section->start] = true;
        address = d->next;
    }
    for (size_t i = 0; i < LONGEST_SECTION; i++)
        if (plan->is_target[i] && !plan->starts_instruction[i])
            return false;
    return address == section->end;
}

/* Puts our descriptor in place of the program's, with the first instruction that it covers. */
static uint32_t emit_arming(struct translation *t, uint32_t descriptor)
{
    struct emitter *e = &t->e;
    block_emit_border(t, t->section->start);
    emit_spill(e, RAX);
    emit_spill(e, RCX);
    emit_memory(e, OP_LOAD, RAX, in_area(AREA(rseq_slot)));
    emit_cache_address(e, RCX, descriptor);
    e->section = t->section;
    emit_point(e);
    uint32_t start = emit_offset(e);
    emit_memory(e, OP_STORE, RCX, at_register(RAX, 0));
    e->state.address = t->section->abort;
    emit_restore(e, RAX);
    emit_restore(e, RCX);
    return start;
}

static void emit_section(struct translation *t, struct section_plan *plan)
{
    uint64_t start = t->section->start, size = t->section->end - start;
    for (uint64_t at = 0; at < size;) {
        uint64_t limit = at + 1;
        while (limit < size && !plan->is_target[limit])
            limit++;
        plan->code[at] = emit_offset(&t->e);
        block_decode(t, start + at, start + limit);
        block_emit(t, true);
        const struct source_instruction *last = &t->instructions[t->count - 1];
        plan->exit[at] = t->exit;
        plan->target[at] = last->target;
        if (last->flow == FLOWS_BRANCH)
            block_emit_empty(t, last->next);
        at = last->next - start;
    }
    block_emit_border(t, start + size);
    cache_link(t->cache, emit_jump(&t->e, 0), start + size, t->paused);
    for (size_t at = 0; at < size; at++) {
        uint64_t target = plan->target[at];
        if (plan->exit[at] && target - start < size)
            emit_patch(t->cache->memory, plan->exit[at], plan->code[target - start]);
        else if (plan->exit[at])
            cache_link(t->cache, plan->exit[at], target, t->paused);
    }
}

bool rseq_translate(struct translation *t)
{
    struct code_cache *cache = t->cache;
    struct section_plan plan = {0};
    if (!plan_section(t, &plan))
        return false;
    struct rseq_cs cs = {.flags = t->section->flags};
    struct emitter cold = {.memory = cache->memory, .zone = &cache->cold};
    emit_align(&cold, sizeof cs);
    uint32_t descriptor = emit_offset(&cold);
    emit_bytes(&cold, &cs, sizeof cs);
    emit_u32(&cold, t->section->signature);
    cs.abort_ip = cache->remote + emit_offset(&cold);
    cold.state.at_origin = true;
    emit_point(&cold);
    emit_jump(&cold, cache->trap);

    uint32_t start = emit_arming(t, descriptor);
    emit_section(t, &plan);
    cs.start_ip = cache->remote + start;
    cs.post_commit_offset = t->e.commit - start;
    memcpy(cache->memory + descriptor, &cs, sizeof cs);
    return true;
}
