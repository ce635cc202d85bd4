/* Makes one cause of each kind and side, drops the small ones, and puts the rest in order. */
#include "analysis/explain/steps.h"
#include "base/memory.h"

#include <math.h>

/* The part of the change in time that it accounts for; negative if it works against it. */
static double part_of_gap(const struct analysis *analysis, const struct cause *cause)
{
    if (analysis->alone)
        return cause->time_shares[NEW];
    double gap = time_gap(analysis, cause->time_shares);
    if (analysis->time != TIME_CHANGED || fabs(gap) <= time_error(analysis, cause->time_shares))
        return 0;
    return gap / (analysis->ns[NEW] - analysis->ns[OLD]);
}

static bool blames_faster_side(const struct analysis *analysis, const struct cause *cause)
{
    return analysis->time == TIME_CHANGED && cause->side != analysis->slower &&
           (kinds[cause->kind].effect == SLOWS || cause->kind == KIND_CHANGED);
}

/* First what accounts for time, then what follows from that, then what works the other way. */
static int by_rank(const void *a, const void *b, void *analysis)
{
    const struct cause *first = a, *second = b;
    double parts[] = {part_of_gap(analysis, first), part_of_gap(analysis, second)};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i] = fabs(parts[i]) < LEAST_OF_GAP ? 0 : parts[i];
    const int orders[] = {
        ORDER(blames_faster_side(analysis, first), blames_faster_side(analysis, second)),
        ORDER(parts[1], parts[0]), ORDER(second->own_size, first->own_size),
        ORDER(second->size, first->size)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return ORDER(first->kind, second->kind);
}

static void sort_causes(struct analysis *analysis)
{
    if (analysis->cause_count)
        qsort_r(analysis->causes, analysis->cause_count, sizeof *analysis->causes, by_rank,
                analysis);
}

static void drop(struct cause *cause)
{
    buffer_free(&cause->claim.text);
    strings_free(&cause->elsewhere);
}

static void merge_into(struct cause *whole, struct cause *part)
{
    if (strcmp(whole->claim.place.function, part->claim.place.function) != 0)
        strings_add_once(&whole->elsewhere, part->claim.place.function);
    whole->has_instructions |= part->has_instructions;
    whole->has_time |= part->has_time;
    whole->instructions += part->instructions;
    for (int side = OLD; side < SIDES; side++)
        whole->time_shares[side] += part->time_shares[side];
    whole->size += part->size;
    whole->own_size += part->own_size;
    if (part->has_time && part->evidence > whole->evidence)
        whole->evidence = part->evidence;
    drop(part);
}

/* Changes that have no name have no one cause either: only those too small alone are summed. */
static bool stands_apart(const struct analysis *analysis, const struct cause *cause)
{
    return (cause->kind == KIND_CHANGED || cause->kind == KIND_THROUGHPUT) &&
           (fabs(part_of_gap(analysis, cause)) >= LEAST_OF_GAP || cause->size >= LEAST_BESIDE);
}

/*
 * The largest place of a cause speaks for all. Where it only follows another cause it is summed
 * apart, lest its size make news of a place that has next to none of the time.
 */
static void merge(struct analysis *analysis)
{
    struct cause *wholes[KIND_COUNT][SIDES][2] = {0}, *end = analysis->causes;
    for (size_t i = 0; i < analysis->cause_count; i++) {
        struct cause *cause = &analysis->causes[i];
        struct cause **whole = &wholes[cause->kind][cause->side][cause->has_time];
        bool apart = stands_apart(analysis, cause);
        if (*whole && !apart) {
            merge_into(*whole, cause);
            continue;
        }
        *end = *cause;
        *whole = apart ? *whole : end;
        end++;
    }
    analysis->cause_count = (size_t)(end - analysis->causes);
}

static bool is_worth_telling(const struct analysis *analysis, const struct cause *cause,
                             const struct cause *first)
{
    if (analysis->alone)
        return cause->time_shares[NEW] >= HOT_PLACE;
    /* Samples land after a slow return, so time may leave code that has hardly changed. */
    double part = part_of_gap(analysis, cause);
    if ((cause->kind == KIND_CHANGED ? part : fabs(part)) >= LEAST_OF_GAP)
        return true;
    bool beside = cause != first && part_of_gap(analysis, first) >= LEAST_OF_GAP;
    /* In a very short op one instruction is a large share, but no news beside another finding. */
    bool is_stray = cause != first && analysis->exact && cause->has_instructions &&
                    cause->kind == KIND_CHANGED && fabs(cause->instructions) < REPEATING_TRIPS;
    return cause->size >= (beside ? LEAST_BESIDE : fmax(LEAST_OF_WORK, SLIGHT * first->size)) &&
           !is_stray;
}

void rank_causes(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->cause_count; i++)
        analysis->causes[i].own_size = analysis->causes[i].has_time ? analysis->causes[i].size : 0;
    sort_causes(analysis);
    merge(analysis);
    sort_causes(analysis);
    struct cause *causes = analysis->causes, *told[KIND_COUNT][SIDES] = {0};
    size_t kept = 0;
    for (size_t i = 0; i < analysis->cause_count; i++) {
        const struct cause *first = kept ? causes : &causes[i];
        struct cause **whole = &told[causes[i].kind][causes[i].side];
        /* What only slows the faster side is no answer, and needs one to stand behind. */
        bool is_answer = kept || !blames_faster_side(analysis, &causes[i]);
        if (*whole && (*whole)->has_time && !causes[i].has_time) {
            merge_into(*whole, &causes[i]);
        } else if (kept < MAX_FINDINGS && is_answer &&
                   is_worth_telling(analysis, &causes[i], first)) {
            *whole = &causes[kept++];
            **whole = causes[i];
        } else {
            drop(&causes[i]);
        }
    }
    analysis->cause_count = kept;
}
