/* The shape of one thread's loads, stores and divisions, which is the same wherever its data lies.
 */
#pragma once

#include "counters/trace/log.h"

/* Distances are classed by their number of bits, and the last class has all larger ones. */
enum { PATTERN_CLASSES = 18, PATTERN_TLBS = 2, PATTERN_QUOTIENTS = 2 * 64 };

struct access_counts {
    /* By the bytes from the same instruction's previous access, and whether that step repeats. */
    uint64_t steps[PATTERN_CLASSES][2];
    /* Loads of what was just stored, by the accesses since that store. */
    uint64_t reloads[PATTERN_CLASSES];
    uint64_t page_misses[PATTERN_TLBS];
    /* Integer divisions by the sign and the bits of their result, which set their time. */
    uint64_t quotients[PATTERN_QUOTIENTS];
};

struct access_pattern *access_pattern_new(void);
/* Only after the tracer that had its sink is closed. */
void access_pattern_free(struct access_pattern *pattern);

struct trace_sink access_pattern_sink(struct access_pattern *pattern);
/* The counts since the last call. */
struct access_counts access_pattern_take(struct access_pattern *pattern);

/* How many accesses stand in another class of steps or reloads, at least. */
uint64_t access_counts_distance(const struct access_counts *a, const struct access_counts *b);
/* How many divisions both have in the same class. */
uint64_t access_counts_like_divisions(const struct access_counts *a, const struct access_counts *b);
