/*
 * Exceptions and allocations. Their cost is spread over several places, from a throw to its catch
 * or from a malloc to its free, so each takes its class of the whole ledger.
 */
#include "analysis/code/names.h"
#include "analysis/explain/steps.h"

#include <math.h>
#include <string.h>

enum measure { OBJECTS, BYTES, TIME_SHARE, MEASURE_COUNT };

static double measure_of(const struct allocation_site *site, enum measure measure)
{
    return measure == OBJECTS ? site->objects : measure == BYTES ? site->bytes : site->time_share;
}

/* Where the function's sites begin, or would. */
static size_t first_site_in(const struct side *side, const char *function)
{
    size_t low = 0, high = side->site_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(side->sites[middle].place.function, function) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* With NULL, in any function. */
static bool has_site_in(const struct side *side, size_t index, const char *function)
{
    return index < side->site_count &&
           (!function || strcmp(side->sites[index].place.function, function) == 0);
}

/* With NULL, of all functions. */
static double sum_in(const struct side *side, const char *function, enum measure measure)
{
    double sum = 0;
    size_t first = function ? first_site_in(side, function) : 0;
    for (size_t i = first; has_site_in(side, i, function); i++)
        sum += measure_of(&side->sites[i], measure);
    return sum;
}

static bool is_more(double mine, double theirs, enum measure measure)
{
    return mine >= (1 + SLIGHT) * theirs &&
           mine - theirs >= (measure == BYTES ? LEAST_MORE_BYTES : LEAST_MORE_OBJECTS);
}

/*
 * Lines move between commits, so sites are compared by function, and its largest stands for them
 * all. Returns that of the function at `next`, and moves `next` on to the following function.
 */
static const struct allocation_site *next_leader(const struct side *side, size_t *next,
                                                 enum measure measure)
{
    const struct allocation_site *leader = &side->sites[*next];
    for (; has_site_in(side, *next, leader->place.function); ++*next)
        if (measure_of(&side->sites[*next], measure) > measure_of(leader, measure))
            leader = &side->sites[*next];
    return leader;
}

static void describe_side(const struct side *side, const char *function, struct buffer *text)
{
    double objects = sum_in(side, function, OBJECTS), bytes = sum_in(side, function, BYTES);
    double share = sum_in(side, function, TIME_SHARE);
    if (objects > 0)
        buffer_printf(text, "makes %s an op", counted(objects, "allocation").text);
    else if (share > 0)
        buffer_printf(text, "spends %.0f%% of its time on allocations", 100 * share);
    else
        buffer_puts(text, "makes none");
    if (bytes > 0)
        buffer_printf(text, " (%s)", counted(bytes, "byte").text);
}

/* The match that holds the call, so that its code can be shown. */
static const struct code_match *match_at(const struct analysis *analysis, int side,
                                         struct source_place place)
{
    for (size_t i = 0; i < analysis->ledger.count; i++) {
        const struct part *part = &analysis->ledger.matches[i]->parts[side];
        for (size_t j = 0; j < part->count; j++) {
            struct source_place own = place_in_routine(part->code[j]);
            if (part->code[j]->callee && own.line == place.line &&
                strcmp(own.function, place.function) == 0)
                return analysis->ledger.matches[i];
        }
    }
    return NULL;
}

static struct cause *take_class(struct analysis *analysis, enum kind kind, int side,
                                const struct code_match *match, struct claim claim)
{
    struct cause *cause = cause_add(analysis, kind, side, match, claim);
    for (size_t i = 0; i < analysis->ledger.count; i++) {
        cause_take_instructions(cause, analysis->ledger.matches[i], claim.classes);
        cause_take_time(cause, analysis->ledger.matches[i], claim.classes);
    }
    cause->size = analysis->exact ? instruction_share(analysis, cause->instructions)
                                  : cause->time_shares[side];
    analysis->classes &= ~claim.classes;
    return cause;
}

static void add_allocations(struct analysis *analysis, int side, enum measure measure)
{
    const struct side *mine = &analysis->sides[side], *theirs = &analysis->sides[!side];
    const struct allocation_site *site = NULL;
    double most = 0;
    for (size_t next = 0; next < mine->site_count;) {
        const struct allocation_site *leader = next_leader(mine, &next, measure);
        const char *function = leader->place.function;
        double extra = sum_in(mine, function, measure) - sum_in(theirs, function, measure);
        if (!site || extra > most) {
            most = extra;
            site = leader;
        }
    }
    if (!site)
        return;
    struct claim claim = {.place = site->place, .classes = CLASS_BIT(CLASS_ALLOCATOR)};
    for (int own = side, turn = 0; turn < SIDES - analysis->alone; turn++, own = !own) {
        const struct side *at = &analysis->sides[own];
        buffer_printf(&claim.text, "%s %s ", turn ? ";" : "Here",
                      analysis->alone ? "it" : side_name(own));
        describe_side(at, site->place.function, &claim.text);
        if (sum_in(at, NULL, measure) > (1 + TRACE) * sum_in(at, site->place.function, measure)) {
            buffer_puts(&claim.text, ", and in all it ");
            describe_side(at, NULL, &claim.text);
        }
    }
    buffer_puts(&claim.text, ".");
    struct cause *cause =
        take_class(analysis, KIND_ALLOCATIONS, side, match_at(analysis, side, site->place), claim);
    cause->evidence = measure == TIME_SHARE ? EVIDENCE_SAMPLED : EVIDENCE_EXACT;
    /* A heap profile alone does not show what the allocator costs. */
    if (!mine->counted && !mine->sampled)
        cause->size = 1;
}

void find_allocations(struct analysis *analysis)
{
    for (enum measure measure = OBJECTS; measure < MEASURE_COUNT; measure++)
        for (int side = OLD; side < SIDES; side++)
            if ((measure != TIME_SHARE || !analysis->exact) &&
                is_more(sum_in(&analysis->sides[side], NULL, measure),
                        sum_in(&analysis->sides[!side], NULL, measure), measure)) {
                add_allocations(analysis, side, measure);
                return;
            }
}

void set_aside_moved_calls(struct analysis *analysis)
{
    for (unsigned class = 1; analysis->exact && class < CLASS_BIT(CALLED_CLASSES); class <<= 1) {
        double all = 0, net = 0, moved = 0;
        for (size_t i = 0; i < analysis->ledger.count; i++) {
            struct view view = view_of(analysis, analysis->ledger.matches[i], NEW);
            double more = surplus_cost(&view, class, COST_INSTRUCTIONS);
            all += cost_in(view.mine, class, COST_INSTRUCTIONS);
            net += more;
            moved += fabs(more);
        }
        if (moved > SLIGHT * all && fabs(net) <= (1 - EQUAL) * all)
            analysis->classes &= ~class;
    }
}

/* Returns the call that throws most, and adds up all throws. */
static const struct instruction *find_throws(const struct analysis *analysis, int side,
                                             enum cost cost, double *throws)
{
    const unsigned class = CLASS_BIT(CLASS_EXCEPTION);
    const struct instruction *best = NULL;
    for (size_t i = 0; i < analysis->ledger.count; i++) {
        const struct part *part = &analysis->ledger.matches[i]->parts[side];
        for (size_t j = 0; j < part->count; j++) {
            const struct instruction *at = part->code[j];
            if (!at->called || !at->callee || cost_at(at, class, cost) == 0 ||
                name_in(at->callee, "_Unwind_Resume __cxa_*_catch __cxa_*_exception"))
                continue;
            *throws += at->count;
            if (!best || cost_at(at, class, cost) > cost_at(best, class, cost))
                best = at;
        }
    }
    return best;
}

void find_exceptions(struct analysis *analysis)
{
    const unsigned class = CLASS_BIT(CLASS_EXCEPTION);
    enum cost cost = analysis->exact ? COST_INSTRUCTIONS : COST_TIME;
    double costs[SIDES], throws[SIDES] = {0};
    const struct instruction *calls[SIDES];
    for (int side = OLD; side < SIDES; side++) {
        costs[side] = total_cost(analysis, side, class, cost);
        calls[side] = find_throws(analysis, side, cost, &throws[side]);
    }
    int side = costs[NEW] > costs[OLD] ? NEW : OLD;
    if (!calls[side] || costs[side] < CLEARLY_MORE * costs[!side])
        return;
    struct claim claim = {.place = place_of(calls[side]), .classes = class};
    const char *me = analysis->alone ? "It" : side_name(side);
    if (analysis->exact)
        buffer_printf(&claim.text, "%s throws %s an op, at %s each", me,
                      counted(throws[side], "exception").text,
                      counted(costs[side] / throws[side], "instruction").text);
    else
        buffer_printf(&claim.text, "%s spends %.0f%% of its time on exceptions", me,
                      100 * costs[side]);
    if (analysis->exact && !analysis->alone)
        buffer_printf(&claim.text, "; %s throws %s", side_name(!side), or_none(throws[!side]).text);
    buffer_puts(&claim.text, ".");
    struct cause *cause = take_class(analysis, KIND_EXCEPTIONS, side, match_of(calls[side]), claim);
    cause->evidence = analysis->exact ? EVIDENCE_EXACT : EVIDENCE_SAMPLED;
}
