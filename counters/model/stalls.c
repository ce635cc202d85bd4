/* Sums and frees the modelled core's results. */
#include "counters/model/stalls.h"

#include <stdlib.h>
#include <string.h>

void stall_counts_add(struct stall_counts *sum, const struct stall_counts *counts)
{
    sum->instructions += counts->instructions;
    sum->cycles += counts->cycles;
    for (size_t i = 0; i < STALL_COUNT; i++)
        sum->saved[i] += counts->saved[i];
    sum->on_chain += counts->on_chain;
    sum->chain_cycles += counts->chain_cycles;
    sum->branch_misses += counts->branch_misses;
    for (size_t i = 0; i < LEVEL_MEMORY; i++)
        sum->misses[i] += counts->misses[i];
    sum->conflicts += counts->conflicts;
    sum->tlb_misses += counts->tlb_misses;
    sum->blocked_loads += counts->blocked_loads;
}

const struct trace_mapping *stalls_keep_mapping(struct stalls *stalls,
                                                const struct trace_mapping *mapping)
{
    if (!mapping)
        return NULL;
    struct trace_mapping *copy = hash_find(&stalls->mappings, &mapping, sizeof mapping);
    if (!copy) {
        size_t size = strlen(mapping->path) + 1;
        copy = hash_add(&stalls->mappings, &mapping, sizeof mapping, sizeof *copy + size);
        *copy = *mapping;
        copy->path = memcpy(copy + 1, mapping->path, size);
    }
    return copy;
}

void stalls_free(struct stalls *stalls)
{
    hash_free(&stalls->mappings);
    free(stalls->sites);
    free(stalls->sharing);
    *stalls = (struct stalls){0};
}
