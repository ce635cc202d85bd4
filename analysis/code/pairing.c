/* Pairs functions, and gives each instruction to its match. */
#include "analysis/code/pairing.h"

#include "base/memory.h"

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
    struct function *items;
    size_t count;
    struct code_match *rest; /* for what one side has, with no caller that both have */
};

struct code_match *pairing_add_match(struct pairing *pairing)
{
    return *ARRAY_PUSH(pairing->matches, pairing->count) = xcalloc(1, sizeof(struct code_match));
}

static struct function *find_function(const struct functions *functions, const char *name)
{
    for (size_t i = 0; i < functions->count; i++)
        if (strcmp(functions->items[i].name, name) == 0)
            return &functions->items[i];
    return NULL;
}

static void gather_functions(struct functions *functions, const struct side *side, int index)
{
    for (size_t i = 0; i < side->count; i++) {
        struct routine *routine = side->routines[i];
        if (routine->in_allocator)
            continue;
        struct function *function = find_function(functions, routine->name);
        if (!function) {
            function = ARRAY_PUSH(functions->items, functions->count);
            function->name = routine->name;
        }
        *ARRAY_PUSH(function->routines[index], function->counts[index]) = routine;
    }
}

static double call_weight(const struct call *call, bool exact)
{
    return exact && call->count > 0 ? call->count : call->time_share * 1e-9;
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

static double instructions_in(const struct function *function, int side)
{
    double sum = 0;
    for (size_t i = 0; i < function->counts[side]; i++)
        sum += function->routines[side][i]->instructions;
    return sum;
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

/* Whether the other side makes do without this call: it has inlined it, or has other code. */
static bool is_one_sided(const struct functions *functions, const struct function *function,
                         int side, const struct call *call, bool exact)
{
    const char *caller = call->from->routine->name;
    if (strcmp(caller, function->name) == 0)
        return false;
    if (!function->counts[!side])
        return true;
    double all = calls_from(function, side, NULL, exact);
    bool as_much = calls_from(function, !side, NULL, exact) > 0.9 * all &&
                   likeness(instructions_in(function, OLD), instructions_in(function, NEW)) > 0.5;
    if (call_weight(call, exact) < 0.1 * all || as_much)
        return false;
    return calls_from(function, !side, caller, exact) == 0 ||
           runs_inlined(find_function(functions, caller), !side, function->name);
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
                if (call_weight(call, exact) > most && !call->from->routine->in_allocator &&
                    is_one_sided(functions, function, side, call, exact) &&
                    !(avoid_circle && leads_to(functions, call->from, function))) {
                    most = call_weight(call, exact);
                    function->site = call->from;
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

static void resolve_routines(const struct functions *functions, struct side sides[SIDES],
                             struct code_match *allocator)
{
    for (int side = OLD; side < SIDES; side++)
        for (size_t i = 0; i < sides[side].count; i++) {
            struct routine *routine = sides[side].routines[i];
            routine->match = routine->in_allocator
                                 ? allocator
                                 : resolve(functions, find_function(functions, routine->name));
            if (!routine->family)
                routine->family = routine->match;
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
        if (!loop_repeats(loop, exact) || routine->in_memory_function)
            continue;
        struct part *part = &match_within(routine, loop)->parts[side];
        *ARRAY_PUSH(part->loops, part->loop_count) = loop;
    }
}

void pairing_make(struct pairing *pairing, struct side sides[SIDES], bool exact)
{
    *pairing = (struct pairing){0};
    struct functions functions = {.rest = pairing_add_match(pairing)};
    struct code_match *allocator = pairing_add_match(pairing);
    allocator->is_allocator = true;
    for (int side = OLD; side < SIDES; side++)
        gather_functions(&functions, &sides[side], side);
    for (struct function *at = functions.items; at < functions.items + functions.count; at++) {
        choose_site(&functions, at, exact, false);
        if (!at->site && at->counts[OLD] && at->counts[NEW])
            at->match = pairing_add_match(pairing);
    }
    /* Functions that call each other belong where their recursion is entered. */
    for (struct function *at = functions.items; at < functions.items + functions.count; at++)
        if (leads_to(&functions, at->site, at))
            choose_site(&functions, at, exact, true);

    resolve_routines(&functions, sides, allocator);
    pair_loops(pairing, sides, exact);
    resolve_routines(&functions, sides, allocator);

    for (int side = OLD; side < SIDES; side++) {
        for (size_t i = 0; i < sides[side].count; i++)
            distribute(sides[side].routines[i], side, exact);
        for (size_t i = 0; i < pairing->count; i++) {
            struct part *part = &pairing->matches[i]->parts[side];
            ARRAY_SORT(part->loops, part->loop_count, heaviest_first);
        }
        for (size_t i = 0; i < functions.count; i++)
            free(functions.items[i].routines[side]);
    }
    free(functions.items);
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
        ARRAY_SORT(part->code, part->count, by_pointer);
        ARRAY_SORT(part->loops, part->loop_count, heaviest_first);
    }
}

static bool lies_right_within(const struct part *inner, const struct part *outer)
{
    for (size_t i = 0; i < inner->loop_count; i++) {
        const struct loop *loop = inner->loops[i];
        const struct code_match *around = match_within(loop->header->routine, loop->parent);
        for (size_t j = 0; loop->match && j < outer->count; j++)
            if (match_within(outer->code[j]->routine, outer->code[j]->loop) == around)
                return true;
    }
    return false;
}

bool matches_border(const struct code_match *a, const struct code_match *b)
{
    for (int side = OLD; a != b && side < SIDES; side++)
        if (lies_right_within(&a->parts[side], &b->parts[side]) ||
            lies_right_within(&b->parts[side], &a->parts[side]))
            return true;
    return false;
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
