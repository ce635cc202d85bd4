/*
 * Finds the causes in each function. Compilers move instructions across the borders of loops, so a
 * loop stands alone only if it was reshaped; what else differs in its function is taken together.
 */
#include "analysis/explain/stalls.h"
#include "analysis/explain/steps.h"
#include "base/memory.h"

#include <math.h>

enum {
    RESHAPES = 1,     /* it is about one loop */
    ENABLES = 2,      /* it may have decided whether the loop was reshaped, so look for that too */
    ON_SAME_CODE = 4, /* it can hold where only the counts differ */
};

/* In the order of trying. The first claim on a whole match ends the search, unless it ENABLES. */
static const struct detection {
    detector *finds;
    enum kind kind;
    unsigned flags;
    double least; /* of the match's work, for the claim's amount */
} detections[] = {
    {finds_unoptimized, KIND_UNOPTIMIZED, 0, 0},
    {finds_atomics, KIND_ATOMICS, ON_SAME_CODE, TRACE},
    {finds_unrolled_and_folded, KIND_UNROLLED, RESHAPES, 0},
    {finds_more_work, KIND_MORE_WORK, ON_SAME_CODE, 0},
    {finds_more_work_unrolled, KIND_MORE_WORK, 0, 0},
    {finds_library_call, KIND_LIBRARY_CALL, ON_SAME_CODE, 0},
    {finds_indirect_calls, KIND_INDIRECT_CALLS, ENABLES, TRACE},
    {finds_inlined, KIND_INLINED, ENABLES, NOTICEABLE},
    {finds_division, KIND_DIVISION, ENABLES | ON_SAME_CODE, TRACE},
    {finds_blocking_checks, KIND_CHECKS, ENABLES, TRACE},
    {finds_vectorized, KIND_VECTORIZED, RESHAPES | ON_SAME_CODE, TRACE},
    {finds_unrolled_fully, KIND_UNROLLED, RESHAPES, TRACE},
    {finds_unrolled_partly, KIND_UNROLLED, RESHAPES, TRACE},
    {finds_eliminated, KIND_ELIMINATED, RESHAPES, 0},
    {finds_more_trips, KIND_MORE_WORK, ON_SAME_CODE, 0},
    {finds_branchless, KIND_BRANCHLESS, 0, TRACE},
    {finds_checks, KIND_CHECKS, 0, TRACE},
    {finds_spills, KIND_SPILLS, 0, NOTICEABLE},
};

/* Some matches of a function, with what the detectors say of them. */
struct match_group {
    struct code_match *all;
    const struct code_match *shown;
    struct group_claim {
        const struct detection *by;
        int side;
        struct claim claim;
    } claims[COUNT_OF(detections)];
    size_t count;
};

static double growth_of(const struct analysis *analysis, const struct code_match *match)
{
    struct view view = view_of(analysis, match, NEW);
    return work_of(&view, view.mine) - work_of(&view, view.theirs);
}

/* Whether the samples show that the side loses a part of the whole gap here. */
static bool loses_time(const struct analysis *analysis, const struct code_match *match, int side)
{
    struct cause all = {0};
    cause_take_time(&all, match, analysis->classes);
    double gap = sign_of(side) * time_gap(analysis, all.time_shares);
    return analysis->time == TIME_CHANGED && gap > time_error(analysis, all.time_shares) &&
           gap >= LEAST_OF_GAP * fabs(analysis->ns[NEW] - analysis->ns[OLD]);
}

/* A cost on the side that is faster here, or a gain on the one that is slower. */
static bool is_against_time(const struct analysis *analysis, const struct code_match *match,
                            const struct group_claim *claim)
{
    enum effect effect = kinds[claim->by->kind].effect;
    return effect != EITHER &&
           loses_time(analysis, match, effect == SLOWS ? !claim->side : claim->side);
}

/* Without counts, a large piece of code that seldom runs outweighs a small hot loop. */
static bool runs_hot(const struct view *view, const struct instruction *example)
{
    if (view->exact || !example || example->called)
        return true;
    double all = view->mine->mix.time_share;
    /* A guard's block is too short to be sure of samples. */
    return (example->loop ? example->loop->time_share : example->routine->time_share) >=
               SLIGHT * all &&
           (has_trait(example, IS_BRANCH) || example->block_share >= TRACE * all);
}

static bool try_detection(const struct analysis *analysis, const struct code_match *match,
                          struct group_claim *found)
{
    struct view view = view_of(analysis, match, found->side);
    struct claim *claim = &found->claim;
    bool holds = (found->by->flags & ON_SAME_CODE || !is_same_code(&view)) &&
                 found->by->finds(&view, claim) && runs_hot(&view, claim->example) &&
                 claim->amount >= found->by->least * work_of(&view, view.mine);
    bool is_cost = kinds[found->by->kind].effect == SLOWS;
    /* A cost explains nothing on a side that does not pay for it, in time or in instructions. */
    if (holds && is_cost)
        holds = !is_against_time(analysis, match, found) &&
                (!claim->classes || !analysis->exact || loses_time(analysis, match, found->side) ||
                 sign_of(found->side) * growth_of(analysis, match) > 0);
    if (!holds)
        buffer_free(&claim->text);
    return holds;
}

static void detect(const struct analysis *analysis, const struct code_match *match,
                   struct match_group *group)
{
    unsigned seen = 0;
    bool owned = false;
    int first = analysis->time == TIME_CHANGED ? analysis->slower : NEW;
    for (const struct detection *by = detections; by < detections + COUNT_OF(detections); by++) {
        struct group_claim found = {.by = by, .side = first}, other = {.by = by, .side = !first};
        if (seen & KIND_BIT(by->kind) || (owned && !(by->flags & RESHAPES)))
            continue;
        if (!try_detection(analysis, match, &found)) {
            if (!try_detection(analysis, match, &other))
                continue;
            found = other;
        }
        group->claims[group->count++] = found;
        seen |= KIND_BIT(by->kind);
        if (by->flags & RESHAPES)
            seen |= KIND_BIT(KIND_VECTORIZED) | KIND_BIT(KIND_UNROLLED) | KIND_BIT(KIND_ELIMINATED);
        if (found.claim.classes || is_against_time(analysis, match, &found))
            continue;
        if (!(by->flags & ENABLES))
            return;
        owned = true;
    }
}

static void forget_claims(struct match_group *group)
{
    while (group->count)
        buffer_free(&group->claims[--group->count].claim.text);
}

static bool is_reshaped(const struct match_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->claims[i].by->flags & RESHAPES)
            return true;
    return false;
}

/* If the time did not change, the same code on other data is as good as unchanged. */
static bool is_unchanged(const struct analysis *analysis, const struct code_match *match)
{
    struct view view = view_of(analysis, match, NEW);
    double mine = work_of(&view, view.mine), theirs = work_of(&view, view.theirs);
    if (!is_same_code(&view))
        return mine + theirs == 0;
    return analysis->time == TIME_SAME ||
           (likeness(mine, theirs) >= EQUAL &&
            mix_similarity(&view.mine->mix, &view.theirs->mix) >= (view.exact ? EQUAL : MAJORITY));
}

/* The claim that accounts for the group's time, or NULL if none can. */
static const struct group_claim *leading_claim(const struct analysis *analysis,
                                               const struct match_group *group)
{
    const struct group_claim *whole = NULL, *first = NULL;
    unsigned classes = 0;
    for (const struct group_claim *at = group->claims; at < group->claims + group->count; at++) {
        whole = whole || at->claim.classes ? whole : at;
        if (is_against_time(analysis, group->all, at) || at->claim.classes & ~OWN_CLASSES)
            continue;
        first = first ? first : at;
        classes |= at->side == first->side ? at->claim.classes : 0;
    }
    if (!first || whole || !analysis->exact)
        return first ? first : whole;
    struct view view = view_of(analysis, group->all, first->side);
    double growth = sign_of(first->side) * growth_of(analysis, group->all);
    return surplus_cost(&view, classes, COST_INSTRUCTIONS) >= GOOD_PART * growth ? first : NULL;
}

/* Whether the stall is the reason, and no mere consequence of what was done to the code. */
static bool stall_leads(const struct analysis *analysis, const struct match_group *group,
                        const struct stall_claim *stall)
{
    const struct group_claim *leader = leading_claim(analysis, group);
    int slower = analysis->slower;
    struct view view = view_of(analysis, group->all, slower);
    if (!leader)
        return true;
    bool follows = false;
    for (const struct group_claim *at = group->claims; at < group->claims + group->count; at++) {
        const struct kind_facts *kind = &kinds[at->by->kind];
        /* Copies that the author wrote are there to split the chain, which is then the news. */
        if (at->by->kind == KIND_UNROLLED && at->side != slower &&
            stall->kind == KIND_DEPENDENCY_CHAIN) {
            struct view unrolled = view_of(analysis, group->shown, at->side);
            if (!has_same_source(&unrolled))
                return true;
        }
        follows |=
            ((at->side == slower ? kind->brings : kind->removes) & KIND_BIT(stall->kind)) != 0;
    }
    if (follows && leader->by->kind == KIND_MORE_WORK) {
        double slowdown = view.my_ns * cost_in(view.mine, view.classes, COST_TIME) /
                          (view.their_ns * cost_in(view.theirs, view.classes, COST_TIME));
        double work = work_of(&view, view.mine) / work_of(&view, view.theirs);
        return isfinite(slowdown) && log(work) < GOOD_PART * log(slowdown);
    }
    return !follows && (stall->part >= MAJORITY || is_against_time(analysis, group->all, leader));
}

/* The allocator's or the unwinder's cause, if its calls here are why the rest differs; or NULL. */
static struct cause *called_cause(struct analysis *analysis, const struct code_match *match)
{
    for (struct cause *cause = analysis->causes; cause < analysis->causes + analysis->cause_count;
         cause++) {
        if (cause->kind != KIND_ALLOCATIONS && cause->kind != KIND_EXCEPTIONS)
            break;
        struct view view = view_of(analysis, match, cause->side);
        enum cost cost = analysis->exact ? COST_INSTRUCTIONS : COST_TIME;
        double called = surplus_cost(&view, cause->claim.classes, cost);
        if (called > fabs(surplus_cost(&view, analysis->classes, cost)))
            return cause;
    }
    return NULL;
}

static struct cause *add_unnamed(struct analysis *analysis, const struct match_group *group)
{
    const struct mix *old = &group->all->parts[OLD].mix, *new = &group->all->parts[NEW].mix;
    int side = growth_of(analysis, group->all) < 0 ? OLD : NEW;
    side = loses_time(analysis, group->all, !side) ? !side : side;
    struct view view = view_of(analysis, group->all, side);
    struct claim claim = {0};
    describe_change(&view, &claim);
    struct cause *cause = cause_add(analysis, KIND_CHANGED, side, group->all, claim);
    /* As many instructions of other kinds are a change too, though a smaller one. */
    double alike =
        mix_similarity(old, new) * (analysis->exact ? 1 : likeness(old->weight, new->weight));
    if (alike < ALIKE)
        cause->size = GOOD_PART * (1 - alike) * match_share(analysis, group->all);
    return cause;
}

/* Makes causes of the claims, and gives each cell to one. Returns the classes whose time is left.
 */
static unsigned credit(struct analysis *analysis, struct match_group *group, bool keeps_time)
{
    const struct group_claim *leader = leading_claim(analysis, group);
    const struct code_match *all = group->all;
    unsigned instructions = analysis->classes, time = analysis->classes;
    size_t first = analysis->cause_count, heir = SIZE_MAX;
    for (const struct group_claim *at = group->claims; at < group->claims + group->count; at++) {
        struct view view = view_of(analysis, all, at->side);
        struct cause *cause = cause_add(analysis, at->by->kind, at->side, group->shown, at->claim);
        cause->size =
            analysis->exact
                ? instruction_share(analysis, at->claim.amount)
                : match_share(analysis, all) *
                      (at->claim.classes ? at->claim.amount / work_of(&view, view.mine) : 1);
        if (at->claim.classes)
            cause_take_instructions(cause, all, at->claim.classes & instructions);
        else if (heir == SIZE_MAX)
            heir = analysis->cause_count - 1;
        if (at->claim.classes & ~OWN_CLASSES)
            cause_take_time(cause, all, at->claim.classes);
        instructions &= ~at->claim.classes;
        time &= ~(at->claim.classes & ~OWN_CLASSES);
    }
    struct view view = view_of(analysis, all, NEW);
    struct cause *owner =
        leader ? &analysis->causes[first + (size_t)(leader - group->claims)] : NULL;
    if (!owner && keeps_time && !is_same_code(&view)) {
        owner = add_unnamed(analysis, group);
        heir = analysis->cause_count - 1;
    }
    if (heir != SIZE_MAX)
        cause_take_instructions(&analysis->causes[heir], all, instructions);
    if (!owner || !keeps_time)
        return time;
    cause_take_time(owner, all, time);
    /* A cause stands before what it made possible. */
    for (struct cause *at = analysis->causes + first; at < analysis->causes + analysis->cause_count;
         at++) {
        at->size = fmax(at->size, instruction_share(analysis, at->instructions));
        owner->size = fmax(owner->size, at->size);
    }
    return 0;
}

enum { UNCHANGED_GROUP, CHANGED_GROUP, FIRST_LOOP_GROUP };

/* The matches of one function, in groups. */
struct function_groups {
    const struct code_match **members;
    size_t *group_of, member_count;
    struct match_group *groups;
    size_t count;
};

/* A reshaped loop needs other code around it, to choose and to finish. */
static size_t group_for(const struct analysis *analysis, const struct function_groups *function,
                        size_t member)
{
    const struct code_match *match = function->members[member];
    for (size_t i = FIRST_LOOP_GROUP; i < function->count; i++) {
        const struct code_match *loop = function->groups[i].shown;
        if (match_encloses(match, loop) &&
            fabs(growth_of(analysis, match)) <= fabs(growth_of(analysis, loop)))
            return i;
    }
    /* The samples of a missed branch land where it leads, which may be outside its loop. */
    for (size_t i = 0; i < function->member_count; i++)
        if ((i == member || match_encloses(match, function->members[i])) &&
            !is_unchanged(analysis, function->members[i]))
            return CHANGED_GROUP;
    return UNCHANGED_GROUP;
}

static void make_groups(struct analysis *analysis, struct function_groups *function)
{
    function->group_of = xcalloc(function->member_count, sizeof *function->group_of);
    while (function->count < FIRST_LOOP_GROUP)
        ARRAY_PUSH(function->groups, function->count);
    for (size_t i = 0; i < function->member_count; i++) {
        struct match_group loop = {.shown = function->members[i]};
        if (loop.shown->parts[OLD].loop_count + loop.shown->parts[NEW].loop_count &&
            !is_unchanged(analysis, loop.shown))
            detect(analysis, loop.shown, &loop);
        if (is_reshaped(&loop)) {
            function->group_of[i] = function->count;
            *ARRAY_PUSH(function->groups, function->count) = loop;
        } else {
            forget_claims(&loop);
        }
    }
    for (struct match_group *at = function->groups; at < function->groups + function->count; at++) {
        at->all = pairing_add_match(&analysis->groups);
        at->shown = at->shown ? at->shown : at->all;
    }
    for (size_t i = 0; i < function->member_count; i++) {
        if (function->group_of[i] < FIRST_LOOP_GROUP)
            function->group_of[i] = group_for(analysis, function, i);
        match_absorb(function->groups[function->group_of[i]].all, function->members[i]);
    }
}

static const struct match_group *group_of(const struct function_groups *function,
                                          const struct instruction *instruction)
{
    size_t i = 0;
    while (function->members[i] != match_of(instruction))
        i++;
    return &function->groups[function->group_of[i]];
}

static double claimed_work(const struct analysis *analysis, const struct match_group *group)
{
    for (const struct group_claim *at = group->claims; at < group->claims + group->count; at++)
        if (at->by->kind == KIND_MORE_WORK && at->side == analysis->slower)
            return at->claim.factor;
    return 1;
}

/* A stall that leads takes the time of its group, and whatever time the others leave. */
static void explain_function(struct analysis *analysis, struct function_groups *function)
{
    make_groups(analysis, function);
    struct match_group *changed = &function->groups[CHANGED_GROUP];
    struct cause *called = called_cause(analysis, changed->all);
    if (called) {
        cause_take_instructions(called, changed->all, analysis->classes);
        cause_take_time(called, changed->all, analysis->classes);
    } else if (!is_unchanged(analysis, changed->all)) {
        detect(analysis, changed->all, changed);
    }
    struct code_match *whole = pairing_add_match(&analysis->groups);
    for (size_t i = 0; i < function->count; i++)
        if (i != CHANGED_GROUP || !called)
            match_absorb(whole, function->groups[i].all);
    struct stall_claim stall;
    bool stalls = find_stall(analysis, whole, claimed_work(analysis, changed), &stall);
    const struct match_group *home = stalls ? group_of(function, stall.claim.example) : NULL;
    bool leads = stalls && stall_leads(analysis, home, &stall);
    struct cause left = {0};
    for (size_t i = 0; i < function->count; i++) {
        struct match_group *group = &function->groups[i];
        bool yields = leads && (group == home || !leading_claim(analysis, group));
        if (i == CHANGED_GROUP && called)
            continue;
        unsigned time = is_unchanged(analysis, group->all) && !group->count
                            ? analysis->classes
                            : credit(analysis, group, !yields);
        cause_take_time(&left, group->all, time);
    }
    if (!stalls)
        return;
    struct cause *cause = cause_add(analysis, stall.kind, analysis->slower,
                                    match_of(stall.claim.example), stall.claim);
    cause->evidence = stall.evidence;
    cause->has_time = leads;
    memcpy(cause->time_shares, left.time_shares, leads ? sizeof left.time_shares : 0);
    /* A chain is in all code: after another cause, it is no news. */
    if (stall.kind != KIND_DEPENDENCY_CHAIN && stall.kind != KIND_LAYOUT) {
        struct view view = view_of(analysis, whole, analysis->slower);
        cause->size = stall.part * surplus_cost(&view, view.classes, COST_TIME) / view.my_ns;
    }
}

void find_causes(struct analysis *analysis)
{
    const struct pairing *ledger = &analysis->ledger;
    for (size_t i = 0; i < ledger->count; i++) {
        struct function_groups function = {0};
        for (size_t j = 0; ledger->matches[i]->enclosing == ledger->matches[i] && j < ledger->count;
             j++)
            if (ledger->matches[j]->enclosing == ledger->matches[i])
                *ARRAY_PUSH(function.members, function.member_count) = ledger->matches[j];
        if (function.member_count)
            explain_function(analysis, &function);
        free(function.members);
        free(function.group_of);
        free(function.groups);
    }
}
