/* A time in cycles, once for each variant of the replay, in vectors of four. */
#pragma once

#include "counters/model/stalls.h"

/* Variant number `stall` has that cause free, and the last one none. */
enum { AS_IT_IS = STALL_COUNT, VARIANTS };

typedef float four_floats __attribute__((vector_size(4 * sizeof(float))));

struct cycles {
    four_floats low, middle, high;
};
_Static_assert(sizeof(struct cycles) == VARIANTS * sizeof(float), "a float for each variant");

/* The same, to be read or written by variant. */
union by_variant {
    struct cycles cycles;
    float in[VARIANTS];
};

static inline float as_it_is(struct cycles cycles)
{
    return cycles.high[3];
}

static inline struct cycles cycles_all(float value)
{
    four_floats all = {value, value, value, value};
    return (struct cycles){all, all, all};
}

static inline struct cycles cycles_sum(struct cycles a, struct cycles b)
{
    return (struct cycles){a.low + b.low, a.middle + b.middle, a.high + b.high};
}

static inline struct cycles cycles_difference(struct cycles a, struct cycles b)
{
    return (struct cycles){a.low - b.low, a.middle - b.middle, a.high - b.high};
}

static inline struct cycles cycles_product(struct cycles a, struct cycles b)
{
    return (struct cycles){a.low * b.low, a.middle * b.middle, a.high * b.high};
}

static inline four_floats four_later(four_floats a, four_floats b)
{
#ifdef __SSE__
    return __builtin_ia32_maxps(a, b);
#else
    for (int i = 0; i < 4; i++)
        a[i] = a[i] > b[i] ? a[i] : b[i];
    return a;
#endif
}

static inline struct cycles cycles_later(struct cycles a, struct cycles b)
{
    return (struct cycles){four_later(a.low, b.low), four_later(a.middle, b.middle),
                           four_later(a.high, b.high)};
}

/* When a value is there, and the step that makes it so as the trace is, or 0. See path_step. */
struct ready {
    struct cycles at;
    uint32_t step;
};
