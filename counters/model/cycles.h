/* A time in cycles, once for each variant of the replay. The compiler makes vector code of these.
 */
#pragma once

#include "counters/model/stalls.h"

/* Variant number `stall` has that cause free, and the last one none. */
enum { AS_IT_IS = STALL_COUNT, VARIANTS };

struct cycles {
    _Alignas(16) float in[VARIANTS];
};

static inline struct cycles cycles_all(float value)
{
    struct cycles result;
#pragma GCC unroll 12
    for (size_t i = 0; i < VARIANTS; i++)
        result.in[i] = value;
    return result;
}

static inline struct cycles cycles_sum(struct cycles a, struct cycles b)
{
#pragma GCC unroll 12
    for (size_t i = 0; i < VARIANTS; i++)
        a.in[i] += b.in[i];
    return a;
}

static inline struct cycles cycles_product(struct cycles a, struct cycles b)
{
#pragma GCC unroll 12
    for (size_t i = 0; i < VARIANTS; i++)
        a.in[i] *= b.in[i];
    return a;
}

static inline struct cycles cycles_later(struct cycles a, struct cycles b)
{
#pragma GCC unroll 12
    for (size_t i = 0; i < VARIANTS; i++)
        a.in[i] = a.in[i] > b.in[i] ? a.in[i] : b.in[i];
    return a;
}

/* When a value is there, and the step that makes it so as the trace is, or 0. See path_step. */
struct ready {
    struct cycles at;
    uint32_t step;
};
