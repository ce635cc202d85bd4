/* Recovers a stack from a copy of a thread's registers and of the top of its stack. */
#pragma once

#include "base/hash.h"
#include "pprof/sample/registers.h"
#include "pprof/symbols/code_map.h"

/* A thread at the moment of a sample. */
struct snapshot {
    pid_t pid, tid;
    uint64_t time_ns; /* CLOCK_MONOTONIC */
    uint64_t weight;  /* the events or nanoseconds that it stands for */
    bool in_kernel;
    uint64_t registers[REGISTER_COUNT]; /* in user space; all 0 if it has none */
    const uint8_t *stack;
    uint64_t stack_address, stack_size;
    bool stopped_short; /* the copy ends at a page that is not in memory, or at the stack's end */
};

enum { MAX_STACK_DEPTH = 1024 };

enum stack_end {
    STACK_WHOLE,
    STACK_PAST_COPY,
    STACK_TOO_DEEP,    /* for MAX_STACK_DEPTH */
    STACK_CUT,         /* the unwinding tables ran out */
    STACK_UNKNOWN_CODE /* it leads to an address that the code map lacks */
};

struct stack {
    uint64_t addresses[MAX_STACK_DEPTH]; /* the leaf, then each return address less one */
    size_t depth;
    enum stack_end end;
};

/* Starts zeroed, and serves one code map. */
struct unwinder {
    struct hash frames; /* a code address to its Dwarf_Frame, which may be NULL */
};

/* Follows the call frame information, or the frame pointer where there is none. */
void unwind(struct unwinder *unwinder, struct code_map *map, const struct snapshot *snapshot,
            struct stack *stack);
void unwinder_free(struct unwinder *unwinder);
