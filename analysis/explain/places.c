/* The ledger by function, and the libraries' work by the line that calls them. */
#include "analysis/explain/steps.h"
#include "base/hash.h"
#include "base/memory.h"

#include <math.h>

#define UNREAD_NAME "[unread]"

/*
 * Functions move between commits, so a call is known by its line within its function, and shows the
 * line of the last side that has it. While they are summed, `ns` holds a share of the samples.
 */
static struct place_row *row_for(struct hash *rows, struct source_place place, const char *callee)
{
    char *key =
        xprintf("%s\n%d\n%s", place.function, place.line - place.start_line, callee ? callee : "");
    struct place_row *row = hash_get(rows, key, strlen(key), sizeof *row);
    free(key);
    if (!row->function) {
        row->function = xstrdup(place.function);
        row->callee = xstrdup(callee ? callee : "");
    }
    free(row->file);
    row->file = xstrdup(callee ? place.file : "");
    row->line = place.line;
    return row;
}

static void add_call(struct hash *calls, const struct instruction *at, int side)
{
    struct place_figures *figures =
        &row_for(calls, place_of(at), at->callee ? at->callee : "?")->sides[side];
    figures->calls += has_trait(at, IS_BRANCH) ? at->taken : at->count;
    figures->instructions += cost_at(at, ~OWN_CLASSES, COST_INSTRUCTIONS);
    figures->ns += cost_at(at, ~OWN_CLASSES, COST_TIME);
}

static void add_side(struct hash *functions, struct hash *calls, const struct side *side, int index)
{
    for (size_t i = 0; i < side->count; i++) {
        const struct routine *routine = side->routines[i];
        if (routine->instructions == 0 && routine->time_share == 0 && !routine->call_count)
            continue;
        struct source_place place = {.function = routine->name};
        struct place_figures *figures = &row_for(functions, place, NULL)->sides[index];
        figures->instructions += routine->instructions;
        figures->calls += routine->entries;
        figures->ns += routine->time_share;
        for (const struct instruction *at = routine->code; at < routine->code + routine->count;
             at++) {
            figures->classes[class_of(at)] += at->count;
            if (at->called)
                add_call(calls, at, index);
        }
    }
    const double *unread = side->unread.of;
    if (unread[COST_INSTRUCTIONS] + unread[COST_TIME] == 0)
        return;
    struct place_figures *figures =
        &row_for(functions, (struct source_place){.function = UNREAD_NAME}, NULL)->sides[index];
    figures->instructions = figures->classes[CLASS_UNREAD] = unread[COST_INSTRUCTIONS];
    figures->ns = unread[COST_TIME];
}

/*
 * Wilson's interval of the share, which holds for few samples too, widened by `spread`: how far the
 * whole op's time may be off, as a factor.
 */
static void finish(struct place_figures *figures, const struct side *side, double ns, double spread)
{
    double share = fmin(fmax(figures->ns, 0), 1), n = side->samples, z2 = SAMPLING_Z * SAMPLING_Z;
    double middle = (share * n + z2 / 2) / (n + z2);
    double half = SAMPLING_Z * sqrt(share * (1 - share) * n + z2 / 4) / (n + z2);
    bool timed = side->sampled && ns > 0, ran = share > 0 || figures->instructions > 0;
    figures->time_share = side->sampled ? share : NAN;
    figures->ns = timed ? share * ns : NAN;
    figures->ns_low = timed && n > 0 ? fmax(middle - half, 0) * ns / spread * (share > 0) : NAN;
    figures->ns_high =
        timed && n > 0 ? (middle + half) * ns * spread * (ran || !side->counted) : NAN;
    if (!side->counted)
        figures->instructions = figures->calls = NAN;
}

static double weight_of(const struct analysis *analysis, const struct place_row *row)
{
    const struct place_figures *old = &row->sides[OLD], *new = &row->sides[NEW];
    double by_time = fmax(fmax(old->time_share, new->time_share), 0);
    if (analysis->timed && !analysis->alone)
        by_time = fabs(new->ns - old->ns) / fmax(analysis->ns[OLD], analysis->ns[NEW]);
    if (!analysis->exact)
        return by_time;
    double by_count =
        instruction_share(analysis, new->instructions - (analysis->alone ? 0 : old->instructions));
    bool time_leads = analysis->timed && (analysis->alone || analysis->time == TIME_CHANGED);
    return (time_leads ? by_time + TRACE * by_count : by_count) +
           TRACE * TRACE * instruction_share(analysis, new->instructions);
}

static int largest_first(const void *a, const void *b, void *analysis)
{
    const struct place_row *first = a, *second = b;
    int order = ORDER(weight_of(analysis, second), weight_of(analysis, first));
    return order ? order : strcmp(first->function, second->function);
}

/* Frees the hash. */
static void make_table(struct place_table *table, struct hash *rows,
                       const struct analysis *analysis)
{
    /* The two sides are taken to have equal parts in the interval of their ratio. */
    const struct paired_unit *time = comparison_unit(analysis->measured, "ns/op");
    double spread = time ? pow((1 + time->high) / (1 + time->low), 1 / (2 * M_SQRT2)) : 1;
    spread = isnan(spread) ? 1 : isinf(spread) ? NAN : spread;
    for (struct place_row *row = hash_first(rows); row; row = hash_next(row)) {
        for (int side = OLD; side < SIDES; side++)
            finish(&row->sides[side], &analysis->sides[side], analysis->ns[side], spread);
        *ARRAY_PUSH(table->rows, table->count) = *row;
    }
    hash_free(rows);
    if (table->count)
        qsort_r(table->rows, table->count, sizeof *table->rows, largest_first, (void *)analysis);
}

void places_make(struct explanation *explanation, const struct analysis *analysis)
{
    struct hash functions = {0}, calls = {0};
    for (int side = OLD; side < SIDES; side++)
        add_side(&functions, &calls, &analysis->sides[side], side);
    make_table(&explanation->places, &functions, analysis);
    make_table(&explanation->library_calls, &calls, analysis);
}
