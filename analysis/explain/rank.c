/* Merges the drafts that say the same, drops the small ones, and puts the rest in order. */
#include "analysis/explain/inquiry.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

/* A change without a name must be this much of the work, or this much of the change in time. */
#define LEAST_UNNAMED_SIZE 0.02
#define LEAST_UNNAMED_OF_TIME 0.5

#define MORE_PLACES " The figure includes other places in this function."

enum { MAX_FINDINGS = 10 };

static double rank_of(const struct inquiry *inquiry, const struct draft_finding *draft)
{
    double by_code = fmax(instruction_share(inquiry, draft->instructions), draft->size / 4);
    if (!inquiry->time_changed)
        return by_code;
    double by_time = fabs(draft->ns) / fmax(inquiry->ns[OLD], inquiry->ns[NEW]);
    /* With next to the same instructions, the time may well have come over from a neighbour. */
    if (draft->kind == KIND_CHANGED && draft->size < LEAST_UNNAMED_SIZE)
        by_time /= 4;
    if (!inquiry->timed)
        return fmax(by_code, by_time);
    /* Time is what is asked about, but its samples are noisy and the counts are not. */
    return 0.75 * by_time + 0.25 * by_code;
}

static void sort_out(struct inquiry *inquiry, size_t index)
{
    buffer_free(&inquiry->drafts[index].claim.text);
    memmove(&inquiry->drafts[index], &inquiry->drafts[index + 1],
            (--inquiry->draft_count - index) * sizeof *inquiry->drafts);
}

static bool in_same_function(const struct draft_finding *a, const struct draft_finding *b)
{
    return strcmp(a->claim.place.function, b->claim.place.function) == 0;
}

static bool is_slight_beside(const struct draft_finding *draft, const struct draft_finding *larger)
{
    return in_same_function(draft, larger) && draft->rank < 0.25 * larger->rank;
}

/*
 * Inlining moves instructions across the borders of loops. If it seems to add some, the saving may
 * well lie on the other side of one.
 */
static bool offsets_inlining(const struct draft_finding *change,
                             const struct draft_finding *inlined)
{
    bool adds = (inlined->instructions > 0) == (inlined->side == NEW);
    double offset = inlined->instructions != 0 ? -change->instructions / inlined->instructions : 0;
    return offset > 0 && offset < (adds ? 2 : 1) && matches_border(change->match, inlined->match);
}

/* Whether a draft shows only another face of what `whole` says. */
static bool is_part_of(const struct draft_finding *draft, const struct draft_finding *whole)
{
    if (whole->kind == KIND_INLINED && draft->kind == KIND_CHANGED &&
        offsets_inlining(draft, whole))
        return true;
    if (!in_same_function(draft, whole) || draft->kind == whole->kind)
        return false;
    const unsigned slight = KIND_BIT(KIND_CHECKS) | KIND_BIT(KIND_SPILLS) |
                            KIND_BIT(KIND_MORE_WORK) | KIND_BIT(KIND_CHANGED);
    /* A function that was inlined in several places has its code spread over their matches. */
    if (whole->kind == KIND_INLINED)
        return draft->kind == KIND_CHANGED ||
               (draft->side != whole->side && KIND_BIT(draft->kind) & slight);
    /* The samples of a missed branch land where it leads, which may be outside its loop. */
    if (whole->kind == KIND_BRANCHLESS)
        return draft->kind == KIND_CHANGED && draft->size < LEAST_UNNAMED_SIZE &&
               matches_border(draft->match, whole->match);
    /* Calls of the allocator cost their caller a little too. */
    if (whole->kind == KIND_ALLOCATIONS)
        return KIND_BIT(draft->kind) & slight && is_slight_beside(draft, whole);
    /* Where most of a function is other code, so are its selects and its use of the stack. */
    if (whole->kind == KIND_CHANGED)
        return (draft->kind == KIND_BRANCHLESS || draft->kind == KIND_SPILLS) &&
               is_slight_beside(draft, whole);
    /* An unrolled or vectorized loop needs more code around it, to choose and to finish. */
    if ((whole->kind != KIND_VECTORIZED && whole->kind != KIND_UNROLLED) ||
        draft->match == whole->match || draft->rank > whole->rank)
        return false;
    if (draft->kind == KIND_ELIMINATED)
        return draft->side != whole->side;
    return draft->side == whole->side &&
           (draft->kind == KIND_CHANGED || draft->kind == KIND_CHECKS);
}

static bool repeats(const struct draft_finding *draft, const struct draft_finding *larger)
{
    if (larger->kind != draft->kind || larger->side != draft->side)
        return false;
    if (larger->kind == KIND_UNOPTIMIZED || larger->kind == KIND_CACHE_MISSES)
        return true;
    if (larger->kind == KIND_MORE_WORK)
        return likeness(larger->claim.factor, draft->claim.factor) > 0.9 ||
               is_slight_beside(draft, larger);
    /* The sum across the lanes, after an inner loop, is that loop's doing. */
    const struct instruction *outer = draft->claim.example, *inner = larger->claim.example;
    if (larger->kind == KIND_VECTORIZED && outer->loop && loop_contains(outer->loop, inner->loop))
        return true;
    return in_same_function(larger, draft) &&
           (larger->kind == KIND_INLINED || larger->claim.place.line == draft->claim.place.line);
}

/* The drafts must be in order of rank. */
static void merge(struct inquiry *inquiry)
{
    for (size_t i = inquiry->draft_count; i-- > 0;) {
        struct draft_finding *draft = &inquiry->drafts[i], *whole = inquiry->drafts;
        const struct draft_finding *end = inquiry->drafts + inquiry->draft_count;
        while (whole < end && !is_part_of(draft, whole) &&
               !(whole < draft && repeats(draft, whole)))
            whole++;
        if (whole == end)
            continue;
        const char *function = draft->claim.place.function;
        if (whole->kind == draft->kind && !in_same_function(whole, draft) &&
            !strstr(buffer_text(&whole->claim.text), function))
            buffer_printf(&whole->claim.text, " Also in %s.", function);
        else if (whole->kind == draft->kind && draft->claim.most > 0 &&
                 in_same_function(whole, draft) &&
                 !strstr(buffer_text(&whole->claim.text), MORE_PLACES))
            buffer_puts(&whole->claim.text, MORE_PLACES);
        whole->instructions += draft->instructions;
        whole->ns += draft->ns;
        whole->size += draft->size;
        sort_out(inquiry, i);
    }
}

static bool is_worth_telling(const struct inquiry *inquiry, const struct draft_finding *draft)
{
    /* In a very short op one instruction is a large share, but no news beside another finding. */
    bool is_stray =
        draft != inquiry->drafts && draft->instructions != 0 && fabs(draft->instructions) < 1.5;
    if (draft->kind != KIND_CHANGED || (draft->size >= LEAST_UNNAMED_SIZE && !is_stray))
        return true;
    return inquiry->time_changed &&
           draft->ns / (inquiry->ns[NEW] - inquiry->ns[OLD]) >= LEAST_UNNAMED_OF_TIME &&
           fabs(draft->ns) >= 0.03 * inquiry->ns[OLD];
}

static bool is_symptom(const struct draft_finding *draft, const struct draft_finding *root)
{
    if (root->kind == KIND_ALLOCATIONS && draft->side == root->side &&
        (draft->kind == KIND_PAGE_FAULTS || draft->kind == KIND_KERNEL))
        return true;
    /* Built without optimization, every function differs in every way. */
    if (root->kind == KIND_UNOPTIMIZED)
        return KIND_BIT(draft->kind) & COMPILERS_KINDS;
    return draft->match == root->match && root->causes & KIND_BIT(draft->kind);
}

static int by_rank(const void *a, const void *b)
{
    const struct draft_finding *first = a, *second = b;
    int order = ORDER(second->rank, first->rank);
    return order ? order : ORDER(first->kind, second->kind);
}

static void set_ranks(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->draft_count; i++)
        inquiry->drafts[i].rank = rank_of(inquiry, &inquiry->drafts[i]);
}

void rank_drafts(struct inquiry *inquiry)
{
    set_ranks(inquiry);
    ARRAY_SORT(inquiry->drafts, inquiry->draft_count, by_rank);
    merge(inquiry);
    for (size_t i = inquiry->draft_count; i-- > 0;)
        if (!is_worth_telling(inquiry, &inquiry->drafts[i]))
            sort_out(inquiry, i);

    /* A root cause accounts for its symptoms too, which puts it before them. */
    set_ranks(inquiry);
    for (struct draft_finding *root = inquiry->drafts;
         root < inquiry->drafts + inquiry->draft_count; root++)
        for (size_t i = 0; i < inquiry->draft_count; i++)
            if (&inquiry->drafts[i] != root && is_symptom(&inquiry->drafts[i], root))
                root->rank += rank_of(inquiry, &inquiry->drafts[i]);
    ARRAY_SORT(inquiry->drafts, inquiry->draft_count, by_rank);
    while (inquiry->draft_count > MAX_FINDINGS)
        sort_out(inquiry, inquiry->draft_count - 1);
}
