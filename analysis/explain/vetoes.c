/* The reasons to drop a claim that its rule makes, since it would mislead. */
#include "analysis/code/names.h"
#include "analysis/explain/inquiry.h"

#include <math.h>

/* A cost that does not show in the time must add this much of all instructions. */
#define LEAST_COST 0.005

/* Without counts, a large piece of lukewarm code outweighs a small hot loop. The samples know. */
static bool is_lukewarm(const struct view *view, const struct instruction *example)
{
    if (view->exact || !example)
        return false;
    double share = example->loop ? example->loop->time_share : example->routine->time_share;
    /* A guard's block is too short to be sure of samples. */
    bool on_cold_path =
        !has_trait(example, IS_BRANCH) && example->block_share < 0.01 * view->mine->mix.time_share;
    return share < 0.15 * view->mine->mix.time_share || on_cold_path;
}

static double branches_in_c_library(const struct part *part)
{
    double weight = 0;
    for (size_t i = 0; i < part->count; i++) {
        const struct instruction *at = part->code[i];
        if (has_trait(at, IS_BRANCH) && !at->routine->in_memory_function &&
            is_in_c_library(at->routine))
            weight += at->weight;
    }
    return weight;
}

/*
 * Branches, selects and spills tell something only where both sides do the same work: not between
 * two algorithms, nor inside a library. A guard that ends the program is a check between any two.
 */
static bool is_idle_detail(enum kind kind, const struct view *view, const struct claim *claim)
{
    const struct instruction *example = claim->example;
    if (!(KIND_BIT(kind) & DETAILS) || !example)
        return false;
    if (is_in_c_library(example->routine))
        return true;
    if (kind == KIND_CHECKS &&
        branches_in_c_library(view->mine) - branches_in_c_library(view->theirs) >
            0.5 * surplus(view, IS_BRANCH))
        return true;
    if (has_trait(example, IS_GUARD))
        return false;
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    if (view->exact && claim->amount < 0.1 * fabs(mine->weight - theirs->weight))
        return true;
    bool comparable = view->exact && mine->vector_bytes + theirs->vector_bytes < 0.1 * mine->weight;
    double slack = 0.02 * fmin(mine->weight, theirs->weight);
    return starts_with(example->routine->name, "__") ||
           (comparable &&
            likeness(mine->traits[IS_LOAD] + slack, theirs->traits[IS_LOAD] + slack) < 0.4);
}

/* Whether the side is the slower one, and loses most of that time in the match. */
static bool loses_time_in(const struct inquiry *inquiry, const struct code_match *match, int side)
{
    double lost = sign_of(side) * (inquiry->ns[NEW] - inquiry->ns[OLD]);
    return inquiry->time_changed && lost > 0 &&
           sign_of(side) * time_change(inquiry, match) >= 0.5 * lost;
}

/* A cost explains nothing on a side that does not pay for it, in instructions or in time. */
static bool is_unpaid(const struct inquiry *inquiry, const struct code_match *match, int side,
                      const struct claim *claim)
{
    if (claim->most == 0 || loses_time_in(inquiry, match, side))
        return false;
    if (!inquiry->exact)
        return inquiry->time_changed && sign_of(side) * time_change(inquiry, match) < 0;
    double added = fmin(sign_of(side) * weight_change(match), claim->most);
    return added <= 0 || instruction_share(inquiry, added) < LEAST_COST;
}

/* How much of something a match has, as a kind of finding sees it. */
static double stock_of(enum kind kind, const struct inquiry *inquiry, const struct part *part,
                       int side)
{
    if (kind == KIND_ELIMINATED)
        return inquiry->exact ? -part->mix.weight : -part->mix.time_share * inquiry->ns[side];
    return part->mix.traits[kind == KIND_SPILLS ? IS_STACK : IS_BRANCH];
}

static double lead_of(enum kind kind, const struct inquiry *inquiry, const struct code_match *match,
                      int side)
{
    return stock_of(kind, inquiry, &match->parts[side], side) -
           stock_of(kind, inquiry, &match->parts[!side], !side);
}

/*
 * Compilers draw a loop's border in different places, as when they peel its first test. What one
 * side has within the loop, the other then has just outside it.
 */
static bool is_across_a_border(const struct inquiry *inquiry, const struct code_match *match,
                               int side, enum kind kind, const struct claim *claim)
{
    if (kind != KIND_SPILLS && kind != KIND_ELIMINATED &&
        (kind != KIND_CHECKS || has_trait(claim->example, IS_GUARD)))
        return false;
    double across = 0;
    for (size_t i = 0; i < inquiry->pairing.count; i++) {
        const struct code_match *other = inquiry->pairing.matches[i];
        double lag = -lead_of(kind, inquiry, other, side);
        across += lag > 0 && matches_border(match, other) ? lag : 0;
    }
    return across > 0.5 * fabs(lead_of(kind, inquiry, match, side));
}

/* The share of all that ran of the match's main loop statement that ran in this match. */
static double share_of_statement(const struct inquiry *inquiry, const struct code_match *match,
                                 int side)
{
    const struct part *part = &match->parts[side];
    double all = 0;
    for (size_t i = 0; part->loop_count && i < inquiry->pairing.count; i++) {
        const struct part *other = &inquiry->pairing.matches[i]->parts[side];
        for (size_t j = 0; j < other->loop_count; j++)
            if (from_same_line(other->loops[j]->control, part->loops[0]->control))
                all += other->loops[j]->trips;
    }
    return all > 0 ? part->loops[0]->trips / all : 1;
}

/* Inlining makes copies of a loop. One copy runs less than the original, with no less work done. */
static bool is_spread_over_copies(const struct inquiry *inquiry, const struct code_match *match,
                                  int side, enum kind kind, const struct claim *claim)
{
    if (kind != KIND_MORE_WORK)
        return false;
    double spread =
        share_of_statement(inquiry, match, side) / share_of_statement(inquiry, match, !side);
    return spread - 1 > 0.5 * (claim->factor - 1);
}

bool is_vetoed(const struct inquiry *inquiry, const struct code_match *match, int side,
               enum kind kind, const struct claim *claim)
{
    struct view view = inquiry_view(inquiry, match, side);
    return is_lukewarm(&view, claim->example) || is_idle_detail(kind, &view, claim) ||
           is_unpaid(inquiry, match, side, claim) ||
           is_across_a_border(inquiry, match, side, kind, claim) ||
           is_spread_over_copies(inquiry, match, side, kind, claim);
}
