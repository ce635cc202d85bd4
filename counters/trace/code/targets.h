/* The addresses that translated code jumps to. Finding them is the translator's most frequent step.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { COPY_PAUSED = 1, COPY_RESTART = 2 };

struct code_target {
    uint64_t address;
    uint32_t size;  /* of the original bytes that `code` depends on */
    uint32_t code;  /* 0 unless it is translated */
    uint32_t stub;  /* what stands in until then */
    uint32_t links; /* the last of the jumps to it */
    uint8_t copy;
    bool has_lookup; /* returns can find it */
};

/* Starts zeroed. Targets never move. */
struct target_table {
    struct code_target *targets;
    size_t count, limit;
    uint32_t *slots; /* a target's index plus 1 */
    unsigned slot_bits;
};

/* Empties the table, or sets a new one up. */
void targets_reset(struct target_table *table, size_t limit);
void targets_free(struct target_table *table);
/* Adds it if need be. The caller keeps `count` below `limit`. */
struct code_target *targets_get(struct target_table *table, uint64_t address, unsigned copy);
