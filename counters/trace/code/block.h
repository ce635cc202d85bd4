/* Translates one block, as a part of a trace. */
#pragma once

#include "counters/trace/code/cache.h"
#include "counters/trace/code/decode.h"

enum { BLOCK_LENGTH = 32 };

struct translation {
    struct code_cache *cache;
    struct emitter e;
    const struct code_range *range;
    bool paused, in_harness;
    const struct rseq_section *section; /* if the trace is one */

    /* The block at hand. */
    struct source_instruction instructions[BLOCK_LENGTH];
    unsigned count;
    uint32_t exit; /* the field of its direct jump or branch, which the caller links; or 0 */
};

/*
 * Decodes the block at an address, which ends by `limit`. It is empty if its first instruction
 * cannot be translated; `instructions[0].refusal` then says why, if that is an instruction at all.
 */
void block_decode(struct translation *t, uint64_t address, uint64_t limit);
/* Returns whether the code can run on past its end. */
bool block_emit(struct translation *t, bool checks_log);
/* Counts the runs that did not take the branch just before, which go on at `address`. */
void block_emit_empty(struct translation *t, uint64_t address);
/* Says that the program is at `address`, between blocks. */
void block_emit_border(struct translation *t, uint64_t address);
/* What follows a `syscall` instruction, up to the jump to the next one, at `address`. */
void block_emit_syscall_return(struct translation *t, uint64_t address);
