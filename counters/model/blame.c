/* The critical path is that of Fields, Rubin and Bodik: the chain of last-arriving inputs. */
#include "counters/model/blame.h"

void blame_advance(struct blame *blame, struct site_state *sites, uint32_t site, unsigned stalls,
                   const struct cycles *retired)
{
    union by_variant passed = {cycles_difference(*retired, blame->retired)};
    blame->retired = *retired;
    blame->cycles += passed.in[AS_IT_IS];
    sites[site].counts.cycles += passed.in[AS_IT_IS];

    stalls |= 1U << STALL_CHAINS | 1U << STALL_ALL;
    blame->stalls_seen |= stalls;
    for (unsigned left = blame->stalls_seen; left; left &= left - 1) {
        int stall = __builtin_ctz(left);
        if (stalls >> stall & 1)
            blame->culprits[stall] = site;
        sites[blame->culprits[stall]].counts.saved[stall] += passed.in[AS_IT_IS] - passed.in[stall];
    }
}

/* Goes back along results from a step's own. Returns the first, which waited only for dispatch. */
static uint32_t follow_chain(const struct blame *blame, struct site_state *sites, uint32_t at)
{
    if (!blame->steps[at].producer)
        return at;
    for (;; at = blame->steps[at].producer) {
        struct stall_counts *counts = &sites[blame->steps[at].site].counts;
        counts->on_chain++;
        counts->chain_cycles += blame->steps[at].latency;
        if (!blame->steps[at].producer)
            return at;
    }
}

void blame_path(struct blame *blame, struct site_state *sites)
{
    uint32_t at = blame->step_count;
    while (at) {
        while (at && !blame->steps[at].last_to_retire)
            at--;
        at = follow_chain(blame, sites, at);
        while (at && !blame->steps[at].front_wait)
            at--;
        at = blame->steps[at].front_wait;
    }
    blame->step_count = 0;
}
