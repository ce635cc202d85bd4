/* The part of a translated block that writes its record to the log. */
#pragma once

#include "counters/trace/code/cache.h"
#include "counters/trace/code/decode.h"

enum { ACCESSES_PER_INSTRUCTION = 4 };

/* Two registers that none of the block's instructions uses. */
struct log_registers {
    enum gpr value, cursor;
};

/* Lists the accesses of a block's instructions and sets its counts of them and of their words. */
void accesses_list(const struct source_instruction *instructions, struct trace_access *accesses,
                   struct trace_block *block);

/* Traps if the log is full. */
void accesses_emit_check(const struct code_cache *cache, struct emitter *e);
void accesses_emit_open(struct emitter *e, struct log_registers registers);
/* Logs those of the block's instruction number `e->state.done`, which is `decoded` in their array.
 */
void accesses_emit(struct emitter *e, struct log_registers registers,
                   const struct trace_block *block, const struct source_instruction *decoded);
void accesses_emit_close(struct emitter *e, struct log_registers registers,
                         const struct code_block *block);
