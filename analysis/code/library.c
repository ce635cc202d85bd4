/*
 * A stack says which call a sample or a count belongs to. What has none, as in the profiles of
 * release 0.1, goes to a function's callers in proportion to their calls, as in gprof.
 */
#include "analysis/code/library.h"

#include "analysis/code/names.h"
#include "base/hash.h"
#include "base/memory.h"

#include <math.h>

/* A cost this small, in itself or as a share of what stacks were subtracted from, is nothing. */
#define ROUNDING 1e-9

/* Each round moves costs at least one call upwards. */
enum { MAX_ROUNDS = 100 };

static bool uses_file(const struct side *side, const struct object *object)
{
    const char *name = basename(object_path(object));
    for (size_t i = 0; i < side->count; i++) {
        const struct object *own = side->routines[i]->object;
        if (own == object || (own && strcmp(basename(object_path(own)), name) == 0))
            return true;
    }
    return false;
}

/* A routine that only samples show has no counted calls. */
static double flow_through(const struct routine *routine, const struct call *call)
{
    return routine->main_call->count > 0 ? call->count : call->time_share;
}

static bool is_reached(const struct routine *routine)
{
    for (size_t i = 0; i < routine->call_count; i++) {
        const struct routine *caller = routine->calls[i].from->routine;
        if (flow_through(routine, &routine->calls[i]) > 0 &&
            (!caller->is_foreign || caller->in_library))
            return true;
    }
    return false;
}

void find_libraries(struct side *side, const struct side *other)
{
    for (size_t i = 0; i < side->count; i++) {
        struct routine *routine = side->routines[i];
        routine->is_foreign |=
            routine->is_of_system && !routine->is_foreign && !uses_file(other, routine->object);
    }
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < side->count; i++) {
            struct routine *routine = side->routines[i];
            if (routine->is_foreign && !routine->in_library && is_reached(routine))
                grew = routine->in_library = true;
        }
    }
}

/* The outermost special class wins: the malloc within a throw is the throw's. */
static enum instruction_class class_through(const struct instruction *call,
                                            const struct routine *callee,
                                            enum instruction_class below)
{
    enum instruction_class class = call->callee ? class_of_function(call->callee) : CLASS_LIBRARY;
    class = class == CLASS_LIBRARY ? callee->class : class;
    return class == CLASS_LIBRARY ? below : class;
}

static struct costs *called_by(struct instruction *call)
{
    if (!call->called)
        call->called = xcalloc(CALLED_CLASSES, sizeof *call->called);
    return call->called;
}

/* The costs that are on their way up through a routine, by class. */
static struct costs *passing(struct hash *pending, const struct routine *routine)
{
    return hash_get(pending, &routine, sizeof routine, CALLED_CLASSES * sizeof(struct costs));
}

static void charge_stack(const struct code_stack *stack, bool sampled, struct hash *pending)
{
    enum instruction_class class = CLASS_LIBRARY;
    size_t depth = 0;
    for (; depth + 1 < stack->depth && stack->frames[depth]->routine->in_library; depth++)
        class = class_through(stack->frames[depth + 1], stack->frames[depth]->routine, class);
    if (depth == 0)
        return;
    struct instruction *top = stack->frames[depth];
    const struct instruction *leaf = stack->frames[0];
    struct costs own = own_costs(leaf), part = {0};
    if (stack->count > 0)
        costs_add(&part, &own, stack->count / leaf->count);
    /* Without samples, a side's shares of the time are those of its counts. */
    if (sampled) {
        part.of[COST_TIME] = stack->share;
        part.of[COST_KERNEL_TIME] = stack->in_kernel ? stack->share : 0;
    }
    costs_add(passing(pending, leaf->routine) + CLASS_LIBRARY, &part, -1);
    struct costs *to = top->routine->in_library ? passing(pending, top->routine) : called_by(top);
    costs_add(&to[class], &part, 1);
}

/* Returns whether there was anything to pass on. */
static bool pass_on(const struct routine *routine, struct hash *pending)
{
    static const struct costs nothing[CALLED_CLASSES];
    struct costs costs[CALLED_CLASSES], *waiting = passing(pending, routine);
    bool any = false;
    for (int class = 0; class < CALLED_CLASSES; class ++)
        any |= fabs(waiting[class].of[COST_INSTRUCTIONS]) > ROUNDING ||
               fabs(waiting[class].of[COST_TIME]) > ROUNDING;
    if (!any)
        return false;
    memcpy(costs, waiting, sizeof costs);
    memcpy(waiting, nothing, sizeof costs);
    const struct call *end = routine->calls + routine->call_count;
    double total = 0;
    for (const struct call *call = routine->calls; call < end; call++)
        total += flow_through(routine, call);
    for (const struct call *call = routine->calls; call < end; call++) {
        struct instruction *from = call->from;
        double part = flow_through(routine, call) / total;
        if (part == 0)
            continue;
        struct costs *to =
            from->routine->in_library ? passing(pending, from->routine) : called_by(from);
        for (enum instruction_class class = 0; class < CALLED_CLASSES; class ++)
            costs_add(&to[class_through(from, routine, class)], &costs[class], part);
    }
    return true;
}

/* What is left of a routine's own costs once its stacks have taken theirs. */
static void add_remainder(const struct routine *routine, struct costs *left)
{
    struct costs all = {0};
    for (size_t i = 0; i < routine->count; i++) {
        struct costs own = own_costs(&routine->code[i]);
        costs_add(&all, &own, 1);
    }
    costs_add(left, &all, 1);
    for (int cost = 0; cost < COST_COUNT; cost++)
        if (fabs(left->of[cost]) <= ROUNDING * fabs(all.of[cost]))
            left->of[cost] = 0;
}

void charge_libraries(struct side *side, struct costs rest[CALLED_CLASSES])
{
    struct hash pending = {0};
    for (size_t i = 0; i < side->stack_count; i++)
        charge_stack(&side->stacks[i], side->sampled, &pending);
    for (size_t i = 0; i < side->count; i++)
        if (side->routines[i]->in_library)
            add_remainder(side->routines[i], passing(&pending, side->routines[i]) + CLASS_LIBRARY);
    bool moved = true;
    for (int round = 0; moved && round < MAX_ROUNDS; round++) {
        moved = false;
        for (size_t i = 0; i < side->count; i++)
            moved |= side->routines[i]->in_library && pass_on(side->routines[i], &pending);
    }
    for (const struct costs *left = hash_first(&pending); left; left = hash_next(left))
        for (int class = 0; class < CALLED_CLASSES; class ++)
            costs_add(&rest[class], &left[class], 1);
    hash_free(&pending);
}
