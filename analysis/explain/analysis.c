/* What the steps of an analysis share: views of the ledger, and causes that take its cells. */
#include "analysis/explain/analysis.h"

#include "base/memory.h"

#include <math.h>

struct view view_of(const struct analysis *analysis, const struct code_match *match, int side)
{
    return (struct view){
        .mine = &match->parts[side],
        .theirs = &match->parts[!side],
        .me = analysis->alone ? "It" : side_name(side),
        .them = analysis->alone ? NULL : side_name(!side),
        .exact = analysis->exact,
        .classes = analysis->classes,
        .my_ns = analysis->timed ? analysis->ns[side] : 0,
        .their_ns = analysis->timed ? analysis->ns[!side] : 0,
        .counts_vary = analysis->counts_vary,
        .is_slower = analysis->time == TIME_CHANGED && analysis->slower == side,
    };
}

struct cause *cause_add(struct analysis *analysis, enum kind kind, int side,
                        const struct code_match *match, struct claim claim)
{
    struct cause *cause = ARRAY_PUSH(analysis->causes, analysis->cause_count);
    *cause = (struct cause){.kind = kind, .side = side, .match = match, .claim = claim};
    cause->evidence = analysis->exact ? EVIDENCE_EXACT : EVIDENCE_STATIC;
    return cause;
}

void cause_take_instructions(struct cause *cause, const struct code_match *match, unsigned classes)
{
    cause->has_instructions = true;
    cause->instructions += cost_in(&match->parts[NEW], classes, COST_INSTRUCTIONS) -
                           cost_in(&match->parts[OLD], classes, COST_INSTRUCTIONS);
}

void cause_take_time(struct cause *cause, const struct code_match *match, unsigned classes)
{
    cause->has_time = true;
    for (int side = OLD; side < SIDES; side++)
        cause->time_shares[side] += cost_in(&match->parts[side], classes, COST_TIME);
}

double time_gap(const struct analysis *analysis, const double shares[SIDES])
{
    return analysis->timed ? shares[NEW] * analysis->ns[NEW] - shares[OLD] * analysis->ns[OLD] : 0;
}

double time_error(const struct analysis *analysis, const double shares[SIDES])
{
    double variance = 0;
    for (int side = OLD; side < SIDES; side++)
        if (analysis->sides[side].samples > 0)
            variance += analysis->ns[side] * analysis->ns[side] *
                        fmax(shares[side] * (1 - shares[side]), 0) / analysis->sides[side].samples;
    return SAMPLING_Z * sqrt(variance);
}

double instruction_share(const struct analysis *analysis, double instructions)
{
    const struct side *sides = analysis->sides;
    return analysis->exact
               ? fabs(instructions) / fmax(sides[OLD].instructions, sides[NEW].instructions)
               : 0;
}

double match_share(const struct analysis *analysis, const struct code_match *match)
{
    double most = 0, longest = fmax(analysis->ns[OLD], analysis->ns[NEW]);
    for (int side = OLD; side < SIDES; side++) {
        const struct part *part = &match->parts[side];
        double scale = analysis->timed ? analysis->ns[side] / longest : 1;
        most = fmax(most, scale * cost_in(part, ALL_CLASSES, COST_TIME));
        most =
            fmax(most, instruction_share(analysis, cost_in(part, ALL_CLASSES, COST_INSTRUCTIONS)));
    }
    return most;
}

double total_cost(const struct analysis *analysis, int side, unsigned classes, enum cost cost)
{
    double sum = 0;
    for (size_t i = 0; i < analysis->ledger.count; i++)
        sum += cost_in(&analysis->ledger.matches[i]->parts[side], classes, cost);
    return sum;
}

void analysis_free(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->cause_count; i++) {
        buffer_free(&analysis->causes[i].claim.text);
        strings_free(&analysis->causes[i].elsewhere);
    }
    free(analysis->causes);
    pairing_free(&analysis->ledger);
    pairing_free(&analysis->groups);
    side_free(&analysis->sides[OLD]);
    side_free(&analysis->sides[NEW]);
}
