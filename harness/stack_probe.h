/* Finds how deep a thread's stack gets, by painting its free part and looking at it later. */
#pragma once

#include <stdint.h>

/* Starts zeroed, but for `top`. */
struct stack_probe {
    const char *top; /* where the benchmark's own frame begins */
    uintptr_t floor; /* the lowest address that is painted */
    uint64_t depth;  /* the most bytes below `top` so far, or STACK_UNKNOWN */
};

#define STACK_UNKNOWN UINT64_MAX

/* Where the frame of any function that the caller calls begins. */
const char *stack_here(void);

void stack_paint(struct stack_probe *probe);
void stack_inspect(struct stack_probe *probe);
