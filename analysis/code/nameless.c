/* Two stripped builds have no names in common, so their functions pair by what they run. */
#include "analysis/code/pairing.h"
#include "analysis/code/thresholds.h"
#include "base/memory.h"

/* The routines of a side are in order of heat, and pairing is quadratic. */
enum { MAX_NAMELESS = 300 };

struct nameless {
    struct routine *routine; /* NULL once it is paired */
    struct mix mix;
};

struct nameless_pair {
    struct nameless *ends[SIDES];
    double score;
};

static bool runs_file(const struct side *side, const struct object *object)
{
    for (size_t i = 0; i < side->count; i++)
        if (side->routines[i]->object == object)
            return true;
    return false;
}

static size_t gather(const struct side *side, const struct side *other, struct nameless *found)
{
    size_t count = 0;
    for (size_t i = 0; i < side->count && count < MAX_NAMELESS; i++) {
        struct routine *routine = side->routines[i];
        if (!routine->is_nameless || routine->in_library || runs_file(other, routine->object))
            continue;
        found[count].routine = routine;
        for (size_t j = 0; j < routine->count; j++)
            mix_add(&found[count].mix, &routine->code[j]);
        count++;
    }
    return count;
}

/* From 0 to 1. A function keeps its calls when its code changes, and its code when its calls do. */
static double score(const struct nameless *a, const struct nameless *b)
{
    double as_often = likeness(a->routine->entries, b->routine->entries);
    if (a->mix.shape == b->mix.shape)
        return 1 + as_often + (a->mix.constants == b->mix.constants);
    return (mix_similarity(&a->mix, &b->mix) + as_often +
            likeness((double)a->routine->count, (double)b->routine->count)) /
           3;
}

static int best_first(const void *a, const void *b)
{
    const struct nameless_pair *first = a, *second = b;
    int order = ORDER(second->score, first->score);
    order = order ? order : ORDER(first->ends[OLD], second->ends[OLD]);
    return order ? order : ORDER(first->ends[NEW], second->ends[NEW]);
}

static void give_one_name(struct nameless *old, struct nameless *new)
{
    if (strcmp(old->routine->name, new->routine->name) != 0) {
        char *name = xprintf("%s|%s", old->routine->name, new->routine->name);
        routine_rename(old->routine, name);
        routine_rename(new->routine, name);
        free(name);
    }
    old->routine = new->routine = NULL;
}

void pair_nameless(struct side sides[SIDES])
{
    struct nameless *found[SIDES];
    size_t counts[SIDES], count = 0;
    struct nameless_pair *pairs = NULL;
    for (int side = OLD; side < SIDES; side++) {
        found[side] = xcalloc(MAX_NAMELESS, sizeof **found);
        counts[side] = gather(&sides[side], &sides[!side], found[side]);
    }
    for (struct nameless *old = found[OLD]; old < found[OLD] + counts[OLD]; old++)
        for (struct nameless *new = found[NEW]; new < found[NEW] + counts[NEW]; new ++)
            *ARRAY_PUSH(pairs, count) = (struct nameless_pair){{old, new}, score(old, new)};
    ARRAY_SORT(pairs, count, best_first);
    for (size_t i = 0; i < count && pairs[i].score >= ENOUGH_TO_PAIR_NAMELESS; i++)
        if (pairs[i].ends[OLD]->routine && pairs[i].ends[NEW]->routine)
            give_one_name(pairs[i].ends[OLD], pairs[i].ends[NEW]);
    free(pairs);
    for (int side = OLD; side < SIDES; side++) {
        for (size_t i = 0; i < counts[side]; i++)
            mix_free(&found[side][i].mix);
        free(found[side]);
    }
}
