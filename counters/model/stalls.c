/* Sums and frees the modelled core's results. */
#include "counters/model/stalls.h"

#include <stdlib.h>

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

void stalls_free(struct stalls *stalls)
{
    free(stalls->sites);
    free(stalls->sharing);
    *stalls = (struct stalls){0};
}
