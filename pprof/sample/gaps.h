/* What a sampled profile lacks, and the warnings that say so. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

#define CUT_FRAME "[truncated]"

enum cut_cause { NOT_CUT, CUT_TOO_DEEP, CUT_AT_UNTOUCHED_PAGE, CUT_WITHOUT_TABLES, CUT_CAUSES };

/* Sums over some stretch of sampling. */
struct sampling_tally {
    uint64_t lost, throttles, exits;
    uint64_t clock_ns; /* the CPU time that a clock's samples stand for */
};

struct sampling_gaps {
    struct sampling_tally tally;
    uint64_t samples, by_cause[CUT_CAUSES];
    uint64_t duration_ns;
    uint64_t period_ns;          /* 0 unless a clock takes the samples */
    uint64_t asked_hz, least_hz; /* the kernel may lower the rate */
    uint32_t stack_bytes;        /* the least that a sample had room for; 0 if not known */
    uint64_t ran_ns, watched_ns; /* of the threads on any CPU, and of that with the event on it */
    bool without_kernel;         /* it may not be sampled, and `clock_ns` leaves it out */
    bool is_precise;
    bool rate_is_fixed; /* the user cannot choose it */
};

/* What is too slight to warn of goes to `remarks`. */
void sampling_gaps_describe(const struct sampling_gaps *gaps, struct strings *warnings,
                            struct strings *remarks);
