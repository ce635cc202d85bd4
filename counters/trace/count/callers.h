/* Follows calls and returns through the log, to count each block under its call stack. */
#pragma once

#include "counters/trace/count/sums.h"

struct framed_block {
    struct code_block *block;
    const struct trace_frame *frame;
};

enum { RECENT_RUNS = 1 << 16 };

/* Starts zeroed. */
struct call_tree {
    struct hash frames, runs;
    size_t frame_count, run_count;
    struct recent_run {
        struct framed_block key;
        int64_t *runs;
    } recent[RECENT_RUNS]; /* spares most look-ups in `runs` */
};

/* One thread's. Starts zeroed. */
struct call_stack {
    struct hash calls; /* by the stack slot that holds the return address */
    struct open_call *top;
    uint64_t returned_from; /* the slot that the last block's `ret` read, or 0 */
};

void callers_consume(struct call_tree *tree, struct call_stack *stack, struct trace_batch batch,
                     struct trace_sums *sums);
/* Moves the runs into the sites. Call before a block is freed. */
void callers_fold(struct call_tree *tree, struct trace_sums *sums);

void call_stack_free(struct call_stack *stack);
/* After callers_fold. */
void call_tree_free(struct call_tree *tree);
