/* The work of one op in each of the loops that `cperf doctor -verify` measures. */
#pragma once

#define KNOWN_LOOPS "libexec/cperf/known-loops"

enum {
    COUNTED_TRIPS = 1000,
    /* Five a trip; around them two moves, a `lea` and a `rep stosb`; and CPERF_LOOP's two. */
    COUNTED_INSTRUCTIONS = 5 * COUNTED_TRIPS + 4 + 2,

    MULTIPLICATIONS = 1000,
    MULTIPLY_CYCLES = 3, /* the latency of a 32-bit imul on Intel's cores and on Zen */

    BRANCHES = 1000,
    LOADS = 100,
};
