/* Pairs functions, and gives each instruction to its match. */
#include "analysis/code/pairing.h"

#include "analysis/code/thresholds.h"
#include "base/hash.h"
#include "base/memory.h"

#include <float.h>
#include <string.h>

enum { MAX_CALLERS = 64 };

/* The routines of one name: a function and its clones, on both sides. */
struct function {
    const char *name;
    struct routine **routines[SIDES];
    size_t counts[SIDES];
    /* If set, the function is no match of its own, but a part of the match around this call. */
    const struct instruction *site;
    struct code_match *match;
};

struct functions {
    struct hash by_name;
    struct code_match *rest;
};

struct code_match *pairing_add_match(struct pairing *pairing)
{
    struct code_match *match = xcalloc(1, sizeof *match);
    match->enclosing = match;
    return *ARRAY_PUSH(pairing->matches, pairing->count) = match;
}

static struct function *find_function(const struct functions *functions, const char *name)
{
    return hash_find(&functions->by_name, name, strlen(name));
}

static void gather_functions(struct functions *functions, const struct side *side, int index)
{
    for (size_t i = 0; i < side->count; i++) {
        struct routine *routine = side->routines[i];
        if (routine->in_library)
            continue;
        struct function *function =
            hash_get(&functions->by_name, routine->name, strlen(routine->name), sizeof *function);
        function->name = routine->name;
        *ARRAY_PUSH(function->routines[index], function->counts[index]) = routine;
    }
}

/* For a library's call of the user's function, the user's call of the library; NULL if none. */
static const struct instruction *site_of(const struct call *call)
{
    const struct instruction *site = call->from;
    for (int i = 0; i < MAX_CALLERS && site->routine->in_library; i++)
        site = site->routine->main_call->from;
    return site->routine->in_library ? NULL : site;
}

/* Any counted call outweighs one that only samples show. */
static double call_weight(const struct call *call, bool exact)
{
    return exact && call->count > 0 ? call->count : call->time_share * FLT_EPSILON;
}

/* Of the calls from functions of that name; with NULL, of all. */
static double calls_from(const struct function *function, int side, const char *caller, bool exact)
{
    double weight = 0;
    for (size_t i = 0; i < function->counts[side]; i++) {
        const struct routine *routine = function->routines[side][i];
        for (size_t j = 0; j < routine->call_count; j++)
            if (!caller || strcmp(routine->calls[j].from->routine->name, caller) == 0)
                weight += call_weight(&routine->calls[j], exact);
    }
    return weight;
}

static bool runs_inlined(const struct function *host, int side, const char *name)
{
    for (size_t i = 0; host && i < host->counts[side]; i++) {
        const struct routine *routine = host->routines[side][i];
        for (size_t j = 0; j < routine->count; j++)
            if (routine->code[j].weight > 0 && is_inlined_from(&routine->code[j], name))
                return true;
    }
    return false;
}

/* Whether the other side makes do without this call: it lacks the function, or has inlined it. */
static bool is_one_sided(const struct functions *functions, const struct function *function,
                         int side, const struct call *call, bool exact)
{
    const char *caller = call->from->routine->name;
    if (strcmp(caller, function->name) == 0)
        return false;
    if (!function->counts[!side])
        return true;
    double all = calls_from(function, side, NULL, exact);
    double theirs = calls_from(function, !side, NULL, exact);
    if (call_weight(call, exact) < SLIGHT * all || theirs > NEARLY_ALL * all)
        return false;
    const struct function *host = find_function(functions, caller);
    return runs_inlined(host, !side, function->name) ||
           (host && host->counts[!side] && theirs < SLIGHT * all &&
            calls_from(function, !side, caller, exact) == 0);
}

/* Whether the sites from this call upwards come to the function. */
static bool leads_to(const struct functions *functions, const struct instruction *site,
                     const struct function *function)
{
    for (int i = 0; site && i < MAX_CALLERS; i++) {
        const struct function *caller = find_function(functions, site->routine->name);
        if (caller == function)
            return true;
        site = caller->site;
    }
    return false;
}

static void choose_site(const struct functions *functions, struct function *function, bool exact,
                        bool avoid_circle)
{
    double most = 0;
    for (int side = OLD; side < SIDES; side++)
        for (size_t i = 0; i < function->counts[side]; i++) {
            const struct routine *routine = function->routines[side][i];
            for (size_t j = 0; j < routine->call_count; j++) {
                const struct call *call = &routine->calls[j];
                const struct instruction *site = site_of(call);
                if (site && call_weight(call, exact) > most &&
                    is_one_sided(functions, function, side, call, exact) &&
                    !(avoid_circle && leads_to(functions, site, function))) {
                    most = call_weight(call, exact);
                    function->site = site;
                }
            }
        }
}

static struct code_match *paired_loop_around(const struct loop *loop)
{
    while (loop && !loop->match)
        loop = loop->parent;
    return loop ? loop->match : NULL;
}

/* Follows the sites up to a match. A circle that nothing enters leads to the rest. */
static struct code_match *resolve(const struct functions *functions,
                                  const struct function *function)
{
    for (int i = 0; i < MAX_CALLERS && function->site; i++) {
        struct code_match *loop = paired_loop_around(function->site->loop);
        if (loop)
            return loop;
        function = find_function(functions, function->site->routine->name);
    }
    return function->match ? function->match : functions->rest;
}

static void resolve_routines(const struct functions *functions, struct side sides[SIDES])
{
    for (int side = OLD; side < SIDES; side++)
        for (size_t i = 0; i < sides[side].count; i++) {
            struct routine *routine = sides[side].routines[i];
            if (routine->in_library)
                continue;
            routine->match = resolve(functions, find_function(functions, routine->name));
            if (!routine->enclosing)
                routine->enclosing = routine->match;
        }
}

static int heaviest_first(const void *a, const void *b)
{
    return ORDER((*(struct loop *const *)b)->heat, (*(struct loop *const *)a)->heat);
}

/* The match of code that lies in this loop, which may be NULL, of the routine. */
static struct code_match *match_within(const struct routine *routine, const struct loop *loop)
{
    struct code_match *match = paired_loop_around(loop);
    return match ? match : routine->match;
}

static void distribute(struct routine *routine, int side, bool exact)
{
    for (struct instruction *at = routine->code; at < routine->code + routine->count; at++) {
        struct part *part = &match_within(routine, at->loop)->parts[side];
        *ARRAY_PUSH(part->code, part->count) = at;
        mix_add(&part->mix, at);
    }
    for (size_t i = 0; i < routine->loop_count; i++) {
        struct loop *loop = routine->loops[i];
        if (loop->match)
            loop->match->enclosing = routine->enclosing;
        if (!loop_repeats(loop, exact))
            continue;
        struct part *part = &match_within(routine, loop)->parts[side];
        *ARRAY_PUSH(part->loops, part->loop_count) = loop;
    }
}

static void distribute_side(struct pairing *pairing, const struct side *side, int index, bool exact)
{
    for (size_t i = 0; i < side->count; i++)
        if (!side->routines[i]->in_library)
            distribute(side->routines[i], index, exact);
    for (size_t i = 0; i < pairing->count; i++) {
        struct part *part = &pairing->matches[i]->parts[index];
        ARRAY_SORT(part->loops, part->loop_count, heaviest_first);
    }
}

void pairing_make(struct pairing *pairing, struct side sides[SIDES], bool exact)
{
    *pairing = (struct pairing){0};
    struct functions functions = {.rest = pairing_add_match(pairing)};
    pair_nameless(sides);
    for (int side = OLD; side < SIDES; side++)
        gather_functions(&functions, &sides[side], side);
    for (struct function *at = hash_first(&functions.by_name); at; at = hash_next(at)) {
        choose_site(&functions, at, exact, false);
        if (!at->site && at->counts[OLD] && at->counts[NEW])
            at->match = pairing_add_match(pairing);
    }
    /* Functions that call each other belong where their recursion is entered. */
    for (struct function *at = hash_first(&functions.by_name); at; at = hash_next(at))
        if (leads_to(&functions, at->site, at))
            choose_site(&functions, at, exact, true);

    resolve_routines(&functions, sides);
    pair_loops(pairing, sides, exact);
    resolve_routines(&functions, sides);
    for (int side = OLD; side < SIDES; side++) {
        distribute_side(pairing, &sides[side], side, exact);
        for (struct function *at = hash_first(&functions.by_name); at; at = hash_next(at))
            free(at->routines[side]);
    }
    hash_free(&functions.by_name);
}

void pairing_make_alone(struct pairing *pairing, struct side *side, bool exact)
{
    *pairing = (struct pairing){0};
    pairing_add_match(pairing);
    for (size_t i = 0; i < side->count; i++) {
        struct routine *routine = side->routines[i];
        if (routine->in_library)
            continue;
        routine->match = routine->enclosing = pairing_add_match(pairing);
        /* A loop stays with those within it, whose stalls it shares. */
        for (size_t j = 0; j < routine->loop_count; j++)
            if (loop_repeats(routine->loops[j], exact) && !paired_loop_around(routine->loops[j]))
                routine->loops[j]->match = pairing_add_match(pairing);
    }
    distribute_side(pairing, side, NEW, exact);
}

/* A routine's instructions are one array, so this keeps them together and in order. */
static int by_pointer(const void *a, const void *b)
{
    return ORDER((uintptr_t) * (void *const *)a, (uintptr_t) * (void *const *)b);
}

void match_absorb(struct code_match *match, const struct code_match *other)
{
    for (int side = OLD; side < SIDES; side++) {
        struct part *part = &match->parts[side];
        for (size_t i = 0; i < other->parts[side].count; i++) {
            *ARRAY_PUSH(part->code, part->count) = other->parts[side].code[i];
            mix_add(&part->mix, other->parts[side].code[i]);
        }
        for (size_t i = 0; i < other->parts[side].loop_count; i++)
            *ARRAY_PUSH(part->loops, part->loop_count) = other->parts[side].loops[i];
        for (int class = 0; class < CLASS_COUNT; class ++)
            costs_add(&part->cells[class], &other->parts[side].cells[class], 1);
        ARRAY_SORT(part->code, part->count, by_pointer);
        ARRAY_SORT(part->loops, part->loop_count, heaviest_first);
    }
}

bool match_encloses(const struct code_match *outer, const struct code_match *inner)
{
    for (int side = OLD; outer != inner && side < SIDES; side++)
        for (size_t i = 0; i < inner->parts[side].loop_count; i++) {
            const struct loop *loop = inner->parts[side].loops[i];
            if (loop->match && match_within(loop->header->routine, loop->parent) == outer)
                return true;
        }
    return false;
}

const struct code_match *match_of(const struct instruction *instruction)
{
    return match_within(instruction->routine, instruction->loop);
}

void pairing_free(struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->count; i++) {
        for (int side = OLD; side < SIDES; side++) {
            struct part *part = &pairing->matches[i]->parts[side];
            free(part->code);
            free(part->loops);
            mix_free(&part->mix);
        }
        free(pairing->matches[i]);
    }
    free(pairing->matches);
}
