/* Describes a difference that no detector names: which functions ran, and the instruction mix. */
#include "analysis/explain/detect/detector.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { OPERATIONS_SHOWN = 6, FUNCTIONS_SHOWN = 3 };

struct mix_row {
    const char *name;
    double mine, theirs;
};

static int largest_difference_first(const void *a, const void *b)
{
    const struct mix_row *first = a, *second = b;
    int order = ORDER(fabs(second->mine - second->theirs), fabs(first->mine - first->theirs));
    return order ? order : strcmp(first->name, second->name);
}

static void add_weight(struct mix_row **entries, size_t *count, const char *name, double mine,
                       double theirs)
{
    size_t i = *count;
    while (i > 0 && strcmp((*entries)[i - 1].name, name) != 0)
        i--;
    struct mix_row *entry = i > 0 ? &(*entries)[i - 1] : ARRAY_PUSH(*entries, *count);
    *entry = (struct mix_row){name, entry->mine + mine, entry->theirs + theirs};
}

static const char *kind_of(const struct instruction *instruction)
{
    if (has_trait(instruction, IS_BRANCH))
        return "branches";
    if (has_trait(instruction, IS_COMPUTED_JUMP))
        return "indirect jumps";
    return strcmp(instruction->operation, ADD_CONSTANT) == 0 ? "add" : instruction->operation;
}

/* Padding counts where it is known to run. */
static double weight_of(const struct view *view, const struct instruction *instruction)
{
    return has_trait(instruction, IS_NOP) && !view->exact ? 0 : instruction->weight;
}

static void describe_mix(const struct view *view, struct buffer *text)
{
    struct mix_row *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < view->mine->count; i++)
        add_weight(&entries, &count, kind_of(view->mine->code[i]),
                   weight_of(view, view->mine->code[i]), 0);
    for (size_t i = 0; i < view->theirs->count; i++)
        add_weight(&entries, &count, kind_of(view->theirs->code[i]), 0,
                   weight_of(view, view->theirs->code[i]));
    const unsigned called = view->classes & ~OWN_CLASSES;
    if (view->exact)
        add_weight(&entries, &count, "in libraries", cost_in(view->mine, called, COST_INSTRUCTIONS),
                   cost_in(view->theirs, called, COST_INSTRUCTIONS));
    ARRAY_SORT(entries, count, largest_difference_first);
    size_t shown = 0;
    bool is_old = strcmp(view->me, side_name(OLD)) == 0;
    for (; shown < count && shown < OPERATIONS_SHOWN; shown++) {
        const struct mix_row *entry = &entries[shown];
        if (fabs(entry->mine - entry->theirs) <= TRACE * view->mine->mix.weight)
            break;
        if (shown == 0)
            buffer_puts(text, " From old to new:");
        buffer_printf(text, "%s %s %s -> %s", shown ? ";" : "", entry->name,
                      grouped(is_old ? entry->mine : entry->theirs).text,
                      grouped(is_old ? entry->theirs : entry->mine).text);
    }
    buffer_puts(text, shown ? "."
                      : is_same_code(view)
                          ? " The code is the same."
                          : " The mix is the same; the order or the registers differ.");
    free(entries);
}

/* Says nothing if both sides are nearly all one and the same function. */
static void describe_functions(const struct view *view, const struct part *part, const char *side,
                               struct buffer *text)
{
    struct mix_row *entries = NULL;
    size_t count = 0;
    double total = view->exact ? part->mix.instructions : part->mix.time_share;
    for (size_t i = 0; total > 0 && i < part->count; i++)
        add_weight(&entries, &count, part->code[i]->routine->name,
                   (view->exact ? part->code[i]->weight : part->code[i]->time_share) / total, 0);
    ARRAY_SORT(entries, count, largest_difference_first);
    bool is_one = count > 0 && entries->mine >= NEARLY_ALL;
    if (count > 0 && !(is_one && is_same_function(view))) {
        buffer_printf(text, " In %s that is", side);
        for (size_t i = 0;
             i < count && i < (is_one ? 1 : FUNCTIONS_SHOWN) && entries[i].mine >= NOTICEABLE;
             i++) {
            buffer_puts(text, i ? ", " : " ");
            put_short_name(entries[i].name, text);
            if (!is_one)
                buffer_printf(text, " (%.0f%%)", 100 * entries[i].mine);
        }
        buffer_puts(text, entries->mine < NOTICEABLE ? " many small functions." : ".");
    }
    free(entries);
}

void describe_change(const struct view *view, struct claim *claim)
{
    claim->place = main_place(view->mine->count ? view->mine : view->theirs);
    buffer_printf(&claim->text, "%s has %s here, and %s %s.", view->me,
                  how_many(view, work_of(view, view->mine), "instruction").text, view->them,
                  grouped(work_of(view, view->theirs)).text);
    describe_functions(view, view->mine, view->me, &claim->text);
    describe_functions(view, view->theirs, view->them, &claim->text);
    describe_mix(view, &claim->text);
}
