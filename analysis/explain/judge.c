/* Tries the rules on each match, and shares its difference out among those that hold. */
#include "analysis/explain/inquiry.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

/* A finding must concern this much of its match, and this much of the whole benchmark. */
#define LEAST_OF_MATCH 0.04
#define LEAST_OF_ALL 0.012
/* Findings that are worth this much of a match's difference are taken to explain all of it. */
#define ENOUGH_OF_DIFFERENCE 0.4

#define ALL_KINDS (~0U)
#define RESHAPED (KIND_BIT(KIND_VECTORIZED) | KIND_BIT(KIND_UNROLLED))
#define NO_LOOP (KIND_BIT(KIND_ELIMINATED) | KIND_BIT(KIND_UNROLLED))

/*
 * In the order of trying. Once a rule holds, the kinds that it `hides` are not tried, since they
 * would only say the same again; those that it `causes` are reported after it.
 */
static const struct rule {
    enum kind kind;
    rule_test *test;
    unsigned hides, causes;
} rules[] = {
    {KIND_UNOPTIMIZED, finds_unoptimized, ALL_KINDS, 0},
    {KIND_UNROLLED, finds_unrolled_and_folded, ALL_KINDS, 0},
    {KIND_MORE_WORK, finds_more_work, ALL_KINDS, 0},
    {KIND_MORE_WORK, finds_more_work_unrolled, ALL_KINDS, 0},
    {KIND_LIBRARY_CALL, finds_library_call, KIND_BIT(KIND_ELIMINATED) | RESHAPED | DETAILS, 0},
    {KIND_INLINED, finds_inlined, KIND_BIT(KIND_SPILLS) | KIND_BIT(KIND_CHECKS), COMPILERS_KINDS},
    {KIND_DIVISION, finds_division, 0, RESHAPED | DETAILS},
    {KIND_CHECKS, finds_blocking_checks, 0, RESHAPED | KIND_BIT(KIND_SPILLS)},
    {KIND_VECTORIZED, finds_vectorized, NO_LOOP | DETAILS, 0},
    {KIND_UNROLLED, finds_unrolled_fully, NO_LOOP | KIND_BIT(KIND_CHECKS), KIND_BIT(KIND_SPILLS)},
    {KIND_UNROLLED, finds_unrolled_partly, NO_LOOP, KIND_BIT(KIND_SPILLS)},
    {KIND_ELIMINATED, finds_eliminated, DETAILS, 0},
    {KIND_BRANCHLESS, finds_branchless, KIND_BIT(KIND_CHECKS), 0},
    {KIND_CHECKS, finds_checks, 0, KIND_BIT(KIND_SPILLS)},
    {KIND_SPILLS, finds_spills, 0, 0},
};

static double larger_weight(const struct code_match *match)
{
    return fmax(match->parts[OLD].mix.weight, match->parts[NEW].mix.weight);
}

static bool try_rule(struct inquiry *inquiry, const struct code_match *match,
                     const struct rule *rule, int side)
{
    struct view view = inquiry_view(inquiry, match, side);
    struct claim claim = {0};
    /* Of the same instructions, only rules on their counts can have anything to say. */
    bool applies = rule->hides == ALL_KINDS || !is_same_code(&view);
    bool holds = applies && rule->test(&view, &claim) &&
                 !is_vetoed(inquiry, match, side, rule->kind, &claim);
    double of_match = fmin(1, claim.amount / larger_weight(match));
    double of_all = of_match * match_share(inquiry, match);
    if (!holds || of_all < LEAST_OF_ALL ||
        (of_match < LEAST_OF_MATCH && claim.amount < 0.5 * fabs(weight_change(match)))) {
        buffer_free(&claim.text);
        return false;
    }
    struct draft_finding *draft = inquiry_add(inquiry, rule->kind, side, match, claim);
    draft->causes = rule->causes;
    draft->size = of_all;
    return true;
}

/* The largest part of the match's change in instructions that can be the draft's doing. */
static double largest_part(const struct inquiry *inquiry, const struct draft_finding *draft)
{
    if (!inquiry->exact || draft->claim.most == 0)
        return 1;
    double added = sign_of(draft->side) * instruction_change(inquiry, draft->match);
    return added > 0 ? fmin(1, draft->claim.most / added) : 0;
}

static void credit(const struct inquiry *inquiry, struct draft_finding *draft, double part)
{
    draft->instructions += part * instruction_change(inquiry, draft->match);
    draft->ns += part * time_change(inquiry, draft->match);
}

/* Returns the part of the match's difference that the drafts from `first` on leave unexplained. */
static double share_out(struct inquiry *inquiry, const struct code_match *match, size_t first)
{
    double total = 0, reach = 0, difference = fabs(weight_change(match));
    for (size_t i = first; i < inquiry->draft_count; i++) {
        total += inquiry->drafts[i].claim.amount;
        reach += fmax(inquiry->drafts[i].claim.amount, inquiry->drafts[i].claim.reach);
    }
    if (total == 0)
        return 1;
    bool all = !inquiry->exact || reach >= ENOUGH_OF_DIFFERENCE * difference;
    double whole = all ? total : difference, excess = 0;
    struct draft_finding *heir = NULL; /* of what is too much for the costs */
    for (size_t i = first; i < inquiry->draft_count; i++) {
        struct draft_finding *draft = &inquiry->drafts[i];
        double part = draft->claim.amount / whole, most = largest_part(inquiry, draft);
        if (most > 0) {
            credit(inquiry, draft, fmin(part, most));
            excess += fmax(part - most, 0);
        } else {
            draft->ns = part * time_change(inquiry, match);
        }
        if (!heir && draft->claim.most == 0)
            heir = draft;
    }
    if (heir)
        credit(inquiry, heir, excess);
    return 1 - total / whole + (heir ? 0 : excess);
}

static void add_unnamed_change(struct inquiry *inquiry, const struct code_match *match, double part)
{
    const struct mix *old = &match->parts[OLD].mix, *new = &match->parts[NEW].mix;
    double growth = inquiry->exact ? instruction_change(inquiry, match) : weight_change(match);
    double ns = time_change(inquiry, match);
    /* The change is the slower side's if the time went here, and else the busier side's. */
    bool by_time =
        inquiry->time_changed && (!inquiry->exact || likeness(old->weight, new->weight) > 0.99 ||
                                  ns / (inquiry->ns[NEW] - inquiry->ns[OLD]) >= 0.5);
    int side = (by_time && ns != 0 ? ns : growth) < 0 ? OLD : NEW;
    struct view view = inquiry_view(inquiry, match, side);
    if (is_same_code(&view) && (!match->is_allocator || likeness(old->weight, new->weight) > 0.9))
        return;
    struct claim claim = {0};
    describe_change(&view, &claim);
    struct draft_finding *draft = inquiry_add(inquiry, KIND_CHANGED, side, match, claim);
    credit(inquiry, draft, part);
    /* As many instructions of other kinds are a change too, though a smaller one. */
    double unlike = 1 - mix_similarity(old, new), resized = 1 - likeness(old->weight, new->weight);
    draft->size = part * match_share(inquiry, match) * (unlike >= 0.2 ? unlike / 4 : 0);
    draft->size = fmax(draft->size, inquiry->exact ? instruction_share(inquiry, part * growth)
                                                   : resized / 4 * match_share(inquiry, match));
}

/* Returns the part of the match's difference that no rule names. */
static double try_rules(struct inquiry *inquiry, const struct code_match *match)
{
    size_t first = inquiry->draft_count;
    unsigned hidden = 0;
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (hidden & KIND_BIT(rule->kind) ||
            !(try_rule(inquiry, match, rule, NEW) || try_rule(inquiry, match, rule, OLD)))
            continue;
        hidden |= rule->hides | KIND_BIT(rule->kind);
        /* Sizes of hot code cannot be compared once one side has copies of it. */
        if (!inquiry->exact && KIND_BIT(rule->kind) & RESHAPED)
            hidden |= DETAILS;
    }
    return share_out(inquiry, match, first);
}

/* As this side calls it, or the other if it does not run here. */
static const char *function_of(const struct code_match *match, int side)
{
    return main_place(&match->parts[match->parts[side].mix.weight > 0 ? side : !side]).function;
}

static bool share_a_function(const struct code_match *a, const struct code_match *b)
{
    return strcmp(function_of(a, OLD), function_of(b, OLD)) == 0 ||
           strcmp(function_of(a, NEW), function_of(b, NEW)) == 0;
}

static bool cancel_out(const struct code_match *a, const struct code_match *b)
{
    double first = weight_change(a), second = weight_change(b);
    return first * second < 0 && likeness(fabs(first), fabs(second)) >= 0.5 && matches_border(a, b);
}

/*
 * Compilers move instructions between a function's loops. Where no rule tells those loops apart,
 * only their sum is a change.
 */
static void keep_unnamed(struct pairing *unnamed, const struct code_match *match)
{
    size_t i = 0;
    while (i < unnamed->count && !share_a_function(unnamed->matches[i], match) &&
           !cancel_out(unnamed->matches[i], match))
        i++;
    match_absorb(i < unnamed->count ? unnamed->matches[i] : pairing_add_match(unnamed), match);
}

void judge_code(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->pairing.count; i++) {
        const struct code_match *match = inquiry->pairing.matches[i];
        if (match->is_allocator) {
            if (!judge_allocations(inquiry, match) && match_share(inquiry, match) >= LEAST_OF_ALL)
                add_unnamed_change(inquiry, match, 1);
            continue;
        }
        if (larger_weight(match) == 0 || match_share(inquiry, match) < LEAST_OF_ALL)
            continue;
        double rest = try_rules(inquiry, match);
        struct view view = inquiry_view(inquiry, match, NEW);
        if (rest == 1 && !is_same_code(&view))
            keep_unnamed(&inquiry->unnamed, match);
        else if (rest > 0)
            add_unnamed_change(inquiry, match, rest);
    }
    for (size_t i = 0; i < inquiry->unnamed.count; i++)
        add_unnamed_change(inquiry, inquiry->unnamed.matches[i], 1);
}
