/* Keeps the cache's directory, and writes the code that joins traces to each other. */
#include "counters/trace/code/cache.h"

#include "base/memory.h"

#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

enum {
    CODE_START = sizeof(struct cache_tables),
    /* More than the longest trace needs, with its stubs. */
    HOT_RESERVE = 96 << 10,
    COLD_RESERVE = 16 << 10,
    BLOCK_RESERVE = 1024,
    SITE_STRIDE = 40503, /* odd, so that each site has an offset of its own in the lookup table */
};

static void free_directory(struct code_cache *cache)
{
    for (size_t i = 0; i < cache->block_count; i++) {
        free(cache_block(cache, i)->cuts);
        free(cache_block(cache, i)->prefixes);
        free(cache->blocks[i]);
    }
    hash_free(&cache->lookups);
    hash_free(&cache->site_numbers);
    cache->block_count = cache->link_count = cache->site_count = cache->wanted_count = 0;
}

void cache_close(struct code_cache *cache)
{
    free_directory(cache);
    targets_free(&cache->targets);
    source_close(&cache->source);
    free(cache->hot.points);
    free(cache->cold.points);
    free(cache->links);
    free(cache->blocks);
    free(cache->sites);
    free(cache->sections);
    free(cache->wanted);
}

static void emit_syscall(struct emitter *e, unsigned number)
{
    emit_constant(e, RAX, number);
    EMIT(e, 0x0f, 0x05);
}

/*
 * The thread sends itself a SIGSTOP, which the tracer swallows. An int3 would be shorter, but where
 * SIGTRAP is blocked the kernel answers it by resetting the program's handler and mask.
 */
static void emit_trap_routine(struct code_cache *cache, struct emitter *e)
{
    siginfo_t info = {.si_signo = SIGSTOP, .si_errno = TRAP_ERRNO, .si_code = SI_USER};
    memcpy(cache_tables(cache)->trap_siginfo, &info, sizeof info);
    e->state = (struct code_point){.at_origin = true};
    emit_point(e);
    cache->trap = emit_offset(e);
    for (enum gpr reg = RAX; reg < GPR_COUNT; reg++)
        if (TRAP_REGISTERS >> reg & 1)
            emit_memory(e, OP_STORE, reg, in_area(AREA(trap_spills) + 8 * (int32_t)reg));
    cache->trap_spilled = emit_offset(e);
    emit_syscall(e, SYS_getpid);
    emit_memory(e, OP_LEA, RDI, at_register(RAX, 0));
    emit_syscall(e, SYS_gettid);
    emit_memory(e, OP_LEA, RSI, at_register(RAX, 0));
    emit_constant(e, RDX, SIGSTOP);
    emit_cache_address(e, R10, offsetof(struct cache_tables, trap_siginfo));
    emit_syscall(e, SYS_rt_tgsigqueueinfo);
    cache->trap_stop = emit_offset(e);
    emit_jump(e, cache->trap_spilled); /* a SIGCONT has cancelled it */
    cache->trap_end = emit_offset(e);
}

void cache_emit_trap(const struct code_cache *cache, struct emitter *e, enum trap_kind kind)
{
    e->state.trap = (uint8_t)kind;
    emit_point(e);
    e->state.trap = TRAP_LEAVE;
    emit_memory(e, OP_SET32, RAX, in_area(AREA(origin)));
    emit_u32(e, e->state.offset);
    EMIT(e, 0xe9);
    emit_u32(e, cache->trap - (emit_offset(e) + 4));
}

static const struct code_point in_lookup = {.spilled = 1 << RAX | 1 << RCX, .in_lookup = true};

static void reset_zone(struct code_zone *zone, uint32_t start, uint32_t end)
{
    *zone = (struct code_zone){start, start, end, zone->points, 0};
}

void cache_reset(struct code_cache *cache)
{
    if (cache->block_count)
        memset(cache_tables(cache)->lookup, 0, sizeof cache_tables(cache)->lookup);
    free_directory(cache);
    uint32_t border = CODE_START + (cache->size - CODE_START) / 5;
    reset_zone(&cache->cold, CODE_START, border);
    reset_zone(&cache->hot, border, cache->size);
    targets_reset(&cache->targets, (border - CODE_START) / TRAP_SIZE);

    /* Number 0 means none. */
    cache_add_block(cache, 0);
    (void)ARRAY_PUSH(cache->links, cache->link_count);
    while (cache->site_count <= SITE_PAUSED)
        (void)ARRAY_PUSH(cache->sites, cache->site_count);

    struct emitter e = {.memory = cache->memory, .zone = &cache->cold, .state = in_lookup};
    cache->trap = CODE_START + TRAP_SIZE;
    cache_emit_trap(cache, &e, TRAP_LEAVE);
    emit_trap_routine(cache, &e);
}

bool cache_has_room(const struct code_cache *cache)
{
    return cache->hot.end - cache->hot.next > HOT_RESERVE &&
           cache->cold.end - cache->cold.next > COLD_RESERVE &&
           cache->targets.count + BLOCK_RESERVE < cache->targets.limit &&
           cache->block_count + BLOCK_RESERVE < BLOCK_LIMIT && cache->site_count < SITE_LIMIT;
}

struct code_block *cache_add_block(struct code_cache *cache, size_t extra)
{
    struct code_block *block = xcalloc(1, sizeof *block + extra);
    block->index = (uint32_t)cache->block_count;
    *ARRAY_PUSH(cache->blocks, cache->block_count) = &block->logged;
    return block;
}

struct code_block *cache_prefix(struct code_cache *cache, struct code_block *block, unsigned count)
{
    if (!block->prefixes)
        block->prefixes = xcalloc(block->logged.instruction_count, sizeof *block->prefixes);
    if (block->prefixes[count])
        return cache_block(cache, block->prefixes[count]);
    struct code_block *prefix = cache_add_block(cache, 0);
    struct trace_block *part = &prefix->logged;
    *part = block->logged;
    part->user = NULL;
    part->word_count -= part->quotient_count;
    part->quotient_count = 0;
    while (part->instruction_count > count)
        part->size -= part->lengths[--part->instruction_count];
    while (part->access_count && part->accesses[part->access_count - 1].instruction >= count)
        part->word_count = part->accesses[--part->access_count].word;
    block->prefixes[count] = prefix->index;
    return prefix;
}

bool cache_find_point(const struct code_cache *cache, uint64_t offset, struct code_point *point)
{
    const struct code_zone *zone = offset >= cache->hot.start ? &cache->hot : &cache->cold;
    if (offset < zone->start || offset >= zone->next)
        return false;
    size_t low = 0, high = zone->point_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(zone->points[middle].offset <= offset ? &low : &high) = middle;
    }
    *point = zone->points[low];
    while (point->copies && point->offset < offset) {
        uint8_t length = cache->blocks[point->block]->lengths[point->done++];
        point->offset += length;
        point->address += length;
    }
    return true;
}

/* Every linked target gets its stub at once, so that dropping a translation needs no room. */
void cache_link(struct code_cache *cache, uint32_t field, uint64_t address, bool paused)
{
    struct code_target *target = targets_get(&cache->targets, address, paused ? COPY_PAUSED : 0);
    if (!target->stub) {
        struct emitter e = {.memory = cache->memory, .zone = &cache->cold};
        e.state = (struct code_point){address, .paused = paused};
        target->stub = emit_offset(&e);
        cache_emit_trap(cache, &e, TRAP_LEAVE);
    }
    if (!target->code)
        *ARRAY_PUSH(cache->wanted, cache->wanted_count) = target;
    emit_patch(cache->memory, field, target->code ? target->code : target->stub);
    *ARRAY_PUSH(cache->links, cache->link_count) = (struct code_link){field, target->links};
    target->links = (uint32_t)cache->link_count - 1;
}

void cache_publish(struct code_cache *cache, struct code_target *target, uint32_t code)
{
    target->code = code;
    for (uint32_t link = target->links; link; link = cache->links[link].previous)
        emit_patch(cache->memory, cache->links[link].field, code ? code : target->stub);
}

void cache_invalidate(struct code_cache *cache, uint64_t start, uint64_t end)
{
    struct code_target *first = cache->targets.targets;
    for (struct code_target *t = first; t < first + cache->targets.count; t++)
        if (t->code && t->address < end && start < t->address + t->size)
            cache_publish(cache, t, 0);
    for (size_t i = cache->section_count; i-- > 0;)
        if (cache->sections[i].start < end && start < cache->sections[i].end)
            cache->sections[i] = cache->sections[--cache->section_count];
    source_forget(&cache->source);
}

uint32_t cache_site(struct code_cache *cache, const struct jump_site *site)
{
    uint64_t key[] = {(uintptr_t)site->mapping, site->address, site->call};
    uint32_t *number = hash_get(&cache->site_numbers, key, sizeof key, sizeof *number);
    if (!*number) {
        *number = (uint32_t)cache->site_count;
        *ARRAY_PUSH(cache->sites, cache->site_count) = *site;
    }
    return *number;
}

static uint16_t site_offset(uint32_t site)
{
    return (uint16_t)(site * SITE_STRIDE);
}

/* An entry that has the right address is also the right site's, or it would be in another chain. */
void cache_emit_lookup(struct emitter *e, uint32_t site)
{
    e->state = in_lookup;
    emit_point(e);
    if (site)
        emit_memory(e, OP_LEA, RCX, at_register(RCX, site_offset(site)));
    EMIT(e, 0x0f, 0xb7, 0xc9); /* movzx %cx, %ecx */
    emit_cache_address(e, RAX, CODE_START);
    emit_memory(e, OP_LOAD32, RCX,
                (struct memory_operand){RAX, RCX, .scale = 4, .displacement = -CODE_START});
    emit_memory(e, OP_LEA, RAX, at_sum(RAX, RCX));
    EMIT(e, 0xff, 0xe0); /* jmp *%rax */
}

static uint32_t add_edge_counter(struct code_cache *cache, uint32_t site, uint64_t address)
{
    struct code_block *edge = cache_add_block(cache, 0);
    edge->logged.mapping = cache->sites[site].mapping;
    edge->last = cache->sites[site].address;
    edge->exit = cache->sites[site].call ? EXIT_CALL : EXIT_JUMP;
    edge->target = address;
    return edge->index;
}

/* Returns whether it is new. */
static bool note_lookup(struct code_cache *cache, uint32_t site, uint64_t address)
{
    uint64_t key[] = {site, address};
    bool *known = site > SITE_PAUSED
                      ? hash_get(&cache->lookups, key, sizeof key, sizeof *known)
                      : &targets_get(&cache->targets, address, site == SITE_PAUSED)->has_lookup;
    bool is_new = !*known;
    *known = true;
    return is_new;
}

void cache_add_lookup(struct code_cache *cache, uint32_t site, uint64_t address)
{
    if (!cache_has_room(cache) || !note_lookup(cache, site, address))
        return;
    uint32_t *chain = &cache_tables(cache)->lookup[(uint16_t)(address + site_offset(site))];
    struct emitter e = {.memory = cache->memory, .zone = &cache->hot, .state = in_lookup};
    emit_point(&e);
    uint32_t entry = emit_offset(&e);
    emit_memory(&e, OP_LOAD, RAX, in_area(AREA(target)));
    emit_constant(&e, RCX, -address);
    emit_memory(&e, OP_LEA, RCX, at_sum(RCX, RAX));
    uint32_t hit = emit_skip_if_zero(&e);
    emit_jump(&e, CODE_START + *chain);
    emit_label(&e, hit);
    if (site > SITE_PAUSED)
        emit_count(&e, add_edge_counter(cache, site, address), RAX);
    e.state =
        (struct code_point){address, .spilled = in_lookup.spilled, .paused = site == SITE_PAUSED};
    emit_point(&e);
    emit_restore(&e, RAX);
    emit_restore(&e, RCX);
    cache_link(cache, emit_jump(&e, 0), address, e.state.paused);
    __atomic_store_n(chain, entry - CODE_START, __ATOMIC_RELEASE);
}
