/* What bounds each hot place of one build. A cause's time is what would go with it. */
#include "analysis/explain/stalls.h"
#include "analysis/explain/steps.h"

static struct cause *add_bound(struct analysis *analysis, enum kind kind, enum evidence evidence,
                               const struct code_match *match, struct claim claim, double share)
{
    struct cause *cause = cause_add(analysis, kind, NEW, match, claim);
    cause->evidence = evidence;
    cause->has_time = true;
    cause->size = cause->time_shares[NEW] = share;
    return cause;
}

static bool find_library(struct analysis *analysis, const struct code_match *match)
{
    const unsigned library = CLASS_BIT(CLASS_LIBRARY);
    const struct part *part = &match->parts[NEW];
    const struct instruction *call = costliest(part, library, COST_TIME);
    double share = cost_in(part, library, COST_TIME);
    if (!call || !call->callee || share < GOOD_PART * cost_in(part, analysis->classes, COST_TIME))
        return false;
    struct claim claim = {.place = place_of(call)};
    buffer_printf(&claim.text, "It spends %.0f%% of its time in ",
                  100 * cost_at(call, library, COST_TIME));
    put_short_name(call->callee, &claim.text);
    if (analysis->exact)
        buffer_printf(&claim.text, ", in %s an op", counted(call->count, "call").text);
    buffer_puts(&claim.text, ".");
    add_bound(analysis, KIND_LIBRARY_CALL, EVIDENCE_SAMPLED, match, claim, share);
    return true;
}

static void add_throughput(struct analysis *analysis, const struct code_match *match)
{
    const struct part *part = &match->parts[NEW];
    double instructions = cost_in(part, analysis->classes, COST_INSTRUCTIONS);
    double cycles = cost_in(part, analysis->classes, COST_CYCLES);
    if (!analysis->modelled || cycles == 0 || !part->count)
        return;
    struct claim claim = {.place = main_place(part)};
    buffer_printf(&claim.text, "No one stall dominates: it runs %s an op, %.1f a cycle.",
                  counted(instructions, "instruction").text, instructions / cycles);
    double lost;
    const char *stall = worst_stall(part, NULL, &lost);
    if (lost >= SLIGHT * cycles)
        buffer_printf(&claim.text, " The largest is marked \"%s\", and takes %.0f%%.", stall,
                      100 * lost / cycles);
    add_bound(analysis, KIND_THROUGHPUT, EVIDENCE_MODELLED, match, claim,
              cost_in(part, analysis->classes, COST_TIME));
}

void find_bounds(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->ledger.count; i++) {
        const struct code_match *match = analysis->ledger.matches[i];
        double share = cost_in(&match->parts[NEW], analysis->classes, COST_TIME);
        struct stall_claim stall;
        if (share == 0)
            continue;
        bool stalls = find_stall(analysis, match, 1, &stall);
        /* How a library stalls is its own affair, unless it is in the kernel or on a lock. */
        bool is_outside =
            stalls && (stall.evidence != EVIDENCE_MODELLED || stall.kind == KIND_ATOMICS);
        if (!is_outside && find_library(analysis, match)) {
            if (stalls)
                buffer_free(&stall.claim.text);
        } else if (stalls) {
            add_bound(analysis, stall.kind, stall.evidence, match, stall.claim, share * stall.part);
        } else {
            add_throughput(analysis, match);
        }
    }
}
