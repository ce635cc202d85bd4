/*
 * Pairs loops, the most alike first. No one clue is needed: paths and line numbers move between
 * commits, names differ between variants, and what is being explained may be a change of the
 * instructions or of the trips.
 */
#include "analysis/code/pairing.h"

#include "analysis/code/thresholds.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { MAX_CANDIDATES = 400 };

struct loop_candidate {
    struct loop *loop;
    struct source_place place;
    struct mix mix; /* with the loops within it */
    bool innermost;
};

struct loop_candidates {
    struct loop_candidate *items;
    size_t count;
    bool exact;
};

struct offer {
    struct loop_candidate *ends[SIDES];
    double score;
};

/* Whether this is CPERF_LOOP with nothing left in it but its counter. */
static bool is_empty_benchmark_loop(const struct loop *loop)
{
    const uint32_t counting =
        1U << IS_STEP | 1U << IS_COMPARE | 1U << IS_BRANCH | 1U << IS_MOVE | 1U << IS_NOP;
    const uint32_t accessing = 1U << IS_LOAD | 1U << IS_STORE;
    if (!loop->parent)
        return false;
    bool fetches_batches = false;
    for (const struct instruction *at = loop->parent->first; at <= loop->parent->last; at++) {
        if (at->loop == loop && (!(at->traits & counting) || at->traits & accessing))
            return false;
        fetches_batches |= at->loop == loop->parent && at->callee &&
                           (strcmp(at->callee, "cperf_loop_next_") == 0 ||
                            strcmp(at->callee, "cperf_gbench_next_") == 0);
    }
    return fetches_batches;
}

/* The benchmark's own loop makes one trip an op, and is no loop of the work. */
bool loop_repeats(const struct loop *loop, bool exact)
{
    if (!exact)
        return loop->time_share >= WARM && !is_empty_benchmark_loop(loop);
    return loop->trips > REPEATING_TRIPS && loop->trips > (1 + TRACE) * loop->entries;
}

static int hottest_first(const void *a, const void *b)
{
    return ORDER(((const struct loop_candidate *)b)->loop->heat,
                 ((const struct loop_candidate *)a)->loop->heat);
}

static struct loop_candidates find_candidates(const struct side *side, bool exact)
{
    struct loop_candidates found = {.exact = exact};
    for (size_t i = 0; i < side->count; i++) {
        const struct routine *routine = side->routines[i];
        if (routine->in_library)
            continue;
        for (size_t j = 0; j < routine->loop_count; j++)
            if (loop_repeats(routine->loops[j], exact) || routine->loops[j]->entries >= MAJORITY)
                ARRAY_PUSH(found.items, found.count)->loop = routine->loops[j];
    }
    ARRAY_SORT(found.items, found.count, hottest_first);
    found.count = found.count < MAX_CANDIDATES ? found.count : MAX_CANDIDATES;
    for (struct loop_candidate *at = found.items; at < found.items + found.count; at++) {
        at->place = place_in_routine(at->loop->control);
        mix_add_loop(&at->mix, at->loop, true);
        at->innermost = true;
        for (size_t i = 0; i < found.count; i++)
            at->innermost &= !loop_contains(at->loop, found.items[i].loop->parent) ||
                             !loop_repeats(found.items[i].loop, exact);
    }
    return found;
}

static double score(const struct loop_candidate *a, const struct loop_candidate *b, bool exact)
{
    const struct routine *first = a->loop->header->routine, *second = b->loop->header->routine;
    bool has_lines = a->place.line && b->place.line;
    bool same_function = strcmp(a->place.function, b->place.function) == 0;
    if (first->enclosing != second->enclosing && !same_function)
        return 0;
    double similarity = mix_similarity(&a->mix, &b->mix);
    bool same_line = same_function && has_lines &&
                     a->place.line - a->place.start_line == b->place.line - b->place.start_line;
    /* A loop that makes one trip may be the other side's with less to do, if it is clearly that. */
    int repeating = loop_repeats(a->loop, exact) + loop_repeats(b->loop, exact);
    if (repeating < SIDES)
        return repeating && same_function && (same_line || similarity > NEARLY_ALL) ? ENOUGH_TO_PAIR
                                                                                    : 0;
    double sum = SAME_OPERATIONS * similarity + (same_line ? SAME_LINE : 0);
    /* Loops of different functions are strangers until shown otherwise. Unpaired, they still meet.
     */
    bool as_often = exact && likeness(a->loop->trips, b->loop->trips) > EQUAL;
    if (same_function || (!has_lines && strcmp(first->name, second->name) == 0))
        sum += SAME_FUNCTION;
    else if (similarity < (as_often ? MAJORITY : ALIKE))
        return 0;
    if (a->innermost == b->innermost)
        sum += SAME_HEIGHT;
    if (!exact)
        return sum + (a->loop->depth == b->loop->depth ? SAME_ENTRIES : 0);
    return sum + SAME_ENTRIES * likeness(a->loop->entries, b->loop->entries) +
           SAME_TRIPS * likeness(a->loop->trips, b->loop->trips);
}

static int best_first(const void *a, const void *b)
{
    const struct offer *first = a, *second = b;
    int order = ORDER(second->score, first->score);
    order = order ? order : ORDER(first->ends[OLD], second->ends[OLD]);
    return order ? order : ORDER(first->ends[NEW], second->ends[NEW]);
}

/* Compilers leave a loop's remainder, or other versions of it, beside it and not around it. */
static bool may_join(const struct loop_candidates *side, const struct loop_candidate *joiner,
                     const struct code_match *match)
{
    for (const struct loop_candidate *at = side->items; at < side->items + side->count; at++)
        if (at->loop->match == match &&
            (loop_contains(at->loop, joiner->loop) || loop_contains(joiner->loop, at->loop) ||
             strcmp(at->place.function, joiner->place.function) != 0 ||
             at->place.line != joiner->place.line))
            return false;
    return true;
}

static void take_offers(struct pairing *pairing, const struct loop_candidates candidates[SIDES],
                        const struct offer *offers, size_t count)
{
    for (const struct offer *offer = offers; offer < offers + count; offer++) {
        struct loop *old = offer->ends[OLD]->loop, *new = offer->ends[NEW]->loop;
        if (old->match && new->match)
            continue;
        if (!old->match && !new->match)
            old->match = new->match = pairing_add_match(pairing);
        else if (old->match && may_join(&candidates[NEW], offer->ends[NEW], old->match))
            new->match = old->match;
        else if (new->match && may_join(&candidates[OLD], offer->ends[OLD], new->match))
            old->match = new->match;
    }
}

/* The heat of a match's loops on one side, with the loops within them. */
static double heat_in(const struct loop_candidates *side, const struct code_match *match)
{
    double heat = 0;
    for (const struct loop_candidate *at = side->items; at < side->items + side->count; at++)
        if (at->loop->match == match)
            heat += side->exact ? at->mix.weight : at->mix.time_share;
    return heat;
}

static double unpaired_heat(const struct loop_candidates *side, const struct code_match *enclosing)
{
    double heat = 0;
    for (const struct loop_candidate *at = side->items; at < side->items + side->count; at++)
        if (!at->loop->match && at->loop->header->routine->enclosing == enclosing)
            heat += at->loop->heat;
    return heat;
}

/*
 * A fast path often leaves its last few elements to the plain loop. That loop looks just like the
 * other side's, but the work has gone to loops that found no partner: they belong together.
 */
static bool is_only_a_tail(const struct loop_candidates candidates[SIDES], int side,
                           const struct loop *loop)
{
    double mine = heat_in(&candidates[side], loop->match);
    double theirs = heat_in(&candidates[!side], loop->match);
    double elsewhere = unpaired_heat(&candidates[side], loop->header->routine->enclosing);
    return mine < GOOD_PART * theirs && elsewhere > fmax(FAR_MORE * mine, TRACE * theirs);
}

static void unpair(const struct loop_candidates candidates[SIDES], const struct code_match *match)
{
    for (int side = OLD; side < SIDES; side++)
        for (size_t i = 0; i < candidates[side].count; i++)
            if (candidates[side].items[i].loop->match == match)
                candidates[side].items[i].loop->match = NULL;
}

static void unpair_tails(const struct loop_candidates candidates[SIDES])
{
    for (int side = OLD; side < SIDES; side++)
        for (size_t i = 0; i < candidates[side].count; i++) {
            const struct loop *loop = candidates[side].items[i].loop;
            if (loop->match && is_only_a_tail(candidates, side, loop))
                unpair(candidates, loop->match);
        }
}

void pair_loops(struct pairing *pairing, struct side sides[SIDES], bool exact)
{
    struct loop_candidates candidates[SIDES] = {find_candidates(&sides[OLD], exact),
                                                find_candidates(&sides[NEW], exact)};
    struct offer *offers = NULL;
    size_t count = 0;
    for (size_t i = 0; i < candidates[OLD].count; i++)
        for (size_t j = 0; j < candidates[NEW].count; j++) {
            struct offer offer = {.ends = {&candidates[OLD].items[i], &candidates[NEW].items[j]}};
            offer.score = score(offer.ends[OLD], offer.ends[NEW], exact);
            if (offer.score >= ENOUGH_TO_PAIR)
                *ARRAY_PUSH(offers, count) = offer;
        }
    ARRAY_SORT(offers, count, best_first);
    take_offers(pairing, candidates, offers, count);
    unpair_tails(candidates);

    free(offers);
    for (int side = OLD; side < SIDES; side++) {
        for (size_t i = 0; i < candidates[side].count; i++)
            mix_free(&candidates[side].items[i].mix);
        free(candidates[side].items);
    }
}
