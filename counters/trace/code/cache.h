/*
 * A process's translated code, in memory that it shares with the tracer. The unit of translation is
 * a trace: blocks that follow each other, up to the first jump that is always taken.
 */
#pragma once

#include "counters/trace/code/emit.h"
#include "counters/trace/code/source.h"
#include "counters/trace/code/targets.h"

enum {
    SITE_LIMIT = 1 << 16,
    /* The sites of returns, and of other indirect jumps whose targets nobody asks for. */
    SITE_PLAIN = 0,
    SITE_PAUSED = 1,
    TRAP_SIZE = 17,
    TRAP_ERRNO = 0x63706572, /* the si_errno of a trap's SIGSTOP */
};

/* The cache starts with its tables. */
struct cache_tables {
    uint32_t lookup[SITE_LIMIT]; /* offsets from the tables' end, where a miss is handled */
    uint8_t watched_syscalls[1 << 16];
    uint64_t trap_siginfo[TRACE_PAGE / 8];
};

enum exit_edge { EXIT_UNKNOWN, EXIT_BRANCH, EXIT_JUMP, EXIT_CALL };

/*
 * A block's index is also its counter's. A branch is taken as often as the next block does not run,
 * for nothing else enters that one. A block without instructions only counts such an edge.
 */
struct code_block {
    struct trace_block logged;
    uint32_t index;
    enum exit_edge exit;
    uint64_t last, target; /* the addresses of the exit and of where it leads */
    bool calls, returns;
    int64_t runs;
    int64_t *cuts;      /* or NULL: for each instruction, the runs that ended just before it */
    uint32_t *prefixes; /* or NULL: the blocks that stand for those runs in the log */
};

/* An indirect jump or call. */
struct jump_site {
    const struct trace_mapping *mapping;
    uint64_t address;
    bool call;
};

struct code_link {
    uint32_t field, previous;
};

/* What the translation depends on. A change takes an empty cache. */
struct cache_settings {
    bool log, edges, fixed_cpu;
    uint64_t harness_start, harness_end;
};

struct code_cache {
    uint8_t *memory;
    uint64_t remote; /* its address in the process */
    uint32_t size;
    struct cache_settings settings;
    struct code_source source;
    struct code_zone hot, cold;
    uint32_t trap, trap_spilled, trap_stop, trap_end; /* offsets in the trap routine */
    struct target_table targets;
    struct hash lookups, site_numbers;
    struct code_link *links;
    struct trace_block **blocks; /* each the start of a struct code_block */
    struct jump_site *sites;
    struct rseq_section *sections;
    struct code_target **wanted; /* untranslated targets of the latest traces */
    size_t link_count, block_count, site_count, section_count, wanted_count;
};

/* Empties the cache, or sets a new one up. No thread may be in it. */
void cache_reset(struct code_cache *cache);
void cache_close(struct code_cache *cache);
/* Whether one more trace fits. */
bool cache_has_room(const struct code_cache *cache);

static inline struct cache_tables *cache_tables(const struct code_cache *cache)
{
    return (struct cache_tables *)cache->memory;
}

static inline struct code_block *cache_block(const struct code_cache *cache, size_t index)
{
    return (struct code_block *)cache->blocks[index];
}

/* With `extra` zeroed bytes after it. */
struct code_block *cache_add_block(struct code_cache *cache, size_t extra);
/* The block of just the first `count` instructions of another. */
struct code_block *cache_prefix(struct code_cache *cache, struct code_block *block, unsigned count);

/* False if there is no code at the offset. */
bool cache_find_point(const struct code_cache *cache, uint64_t offset, struct code_point *point);

/* Makes the jump with this field lead to an address, now and whenever that is translated. */
void cache_link(struct code_cache *cache, uint32_t field, uint64_t address, bool paused);
/* Redirects the jumps to a target, in running code too. `code` 0 drops its translation. */
void cache_publish(struct code_cache *cache, struct code_target *target, uint32_t code);
/* Drops the translations of a range. A thread that is in one finishes it. */
void cache_invalidate(struct code_cache *cache, uint64_t start, uint64_t end);

uint32_t cache_site(struct code_cache *cache, const struct jump_site *site);
/* Lets indirect jumps from a site find the address without a trap. */
void cache_add_lookup(struct code_cache *cache, uint32_t site, uint64_t address);

/* Jumps to the address in rcx and in the area's `target`. rax and rcx are spilled. */
void cache_emit_lookup(struct emitter *e, uint32_t site);
/* Stops the thread for the tracer, in TRAP_SIZE bytes. */
void cache_emit_trap(const struct code_cache *cache, struct emitter *e, enum trap_kind kind);
/* The registers that the trap routine borrows. */
#define TRAP_REGISTERS (1 << RAX | 1 << RCX | 1 << RDX | 1 << RSI | 1 << RDI | 1 << R10 | 1 << R11)
