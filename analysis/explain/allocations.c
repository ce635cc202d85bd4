/* Finds the call sites at which one side allocates more. */
#include "analysis/explain/inquiry.h"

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
    return mine >= 1.1 * theirs && mine - theirs >= (measure == BYTES ? 64 : 0.05);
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
static const struct code_match *match_at(const struct inquiry *inquiry, int side,
                                         struct source_place place)
{
    const struct pairing *pairing = &inquiry->pairing;
    for (size_t i = 0; i < pairing->count; i++) {
        const struct part *part = &pairing->matches[i]->parts[side];
        for (size_t j = 0; !pairing->matches[i]->is_allocator && j < part->count; j++) {
            struct source_place own = place_in_routine(part->code[j]);
            if (part->code[j]->callee && own.line == place.line &&
                strcmp(own.function, place.function) == 0)
                return pairing->matches[i];
        }
    }
    return NULL;
}

static double surplus_at(const struct inquiry *inquiry, int side,
                         const struct allocation_site *site, enum measure measure)
{
    const struct side *mine = &inquiry->sides[side], *theirs = &inquiry->sides[!side];
    return fmax(0, sum_in(mine, site->place.function, measure) -
                       sum_in(theirs, site->place.function, measure));
}

static void add_sites(struct inquiry *inquiry, const struct code_match *allocator, int side,
                      enum measure measure)
{
    const struct side *mine = &inquiry->sides[side], *theirs = &inquiry->sides[!side];
    double total = 0, share = match_share(inquiry, allocator);
    for (size_t next = 0; next < mine->site_count;)
        total += surplus_at(inquiry, side, next_leader(mine, &next, measure), measure);
    /* A heap profile alone does not show what the allocator costs. */
    if (!mine->counted && !mine->sampled)
        share = 1;
    for (size_t next = 0; next < mine->site_count;) {
        const struct allocation_site *site = next_leader(mine, &next, measure);
        double part = surplus_at(inquiry, side, site, measure) / total;
        if (part < 0.05 || part * share < 0.01)
            continue;
        struct claim claim = {.place = site->place};
        buffer_printf(&claim.text, "Here %s ", side_name(side));
        describe_side(mine, site->place.function, &claim.text);
        buffer_printf(&claim.text, "; %s ", side_name(!side));
        describe_side(theirs, site->place.function, &claim.text);
        if (sum_in(theirs, NULL, measure) > sum_in(theirs, site->place.function, measure)) {
            buffer_puts(&claim.text, ", and in all it ");
            describe_side(theirs, NULL, &claim.text);
        }
        buffer_puts(&claim.text, ".");
        struct draft_finding *draft = inquiry_add(inquiry, KIND_ALLOCATIONS, side,
                                                  match_at(inquiry, side, site->place), claim);
        draft->evidence = measure == TIME_SHARE ? EVIDENCE_SAMPLED : EVIDENCE_EXACT;
        draft->instructions = part * instruction_change(inquiry, allocator);
        draft->ns = part * time_change(inquiry, allocator);
        draft->size = part * share;
        draft->causes = KIND_BIT(KIND_SPILLS) | KIND_BIT(KIND_CHECKS);
    }
}

bool judge_allocations(struct inquiry *inquiry, const struct code_match *allocator)
{
    for (enum measure measure = OBJECTS; measure < MEASURE_COUNT; measure++)
        for (int side = OLD; side < SIDES; side++)
            if ((measure != TIME_SHARE || !inquiry->exact) &&
                is_more(sum_in(&inquiry->sides[side], NULL, measure),
                        sum_in(&inquiry->sides[!side], NULL, measure), measure)) {
                add_sites(inquiry, allocator, side, measure);
                return true;
            }
    return false;
}
