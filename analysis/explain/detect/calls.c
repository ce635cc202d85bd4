/* Detectors of calls that one side does without: of a library, through a pointer, or any at all. */
#include "analysis/code/names.h"
#include "analysis/explain/detect/detector.h"

#include <math.h>

#define LIBRARY CLASS_BIT(CLASS_LIBRARY)

static bool is_live_call(const struct instruction *at)
{
    return at->callee && at->weight > 0 && !has_trait(at, IS_BRANCH) &&
           strcmp(at->callee, at->routine->name) != 0;
}

static bool is_call_of(const struct instruction *at, const char *callee)
{
    return is_live_call(at) && (!callee || strcmp(at->callee, callee) == 0);
}

/* With NULL, of all functions. */
static double calls_to(const struct part *part, const char *callee)
{
    double weight = 0;
    for (size_t i = 0; i < part->count; i++)
        weight += is_call_of(part->code[i], callee) ? part->code[i]->weight : 0;
    return weight;
}

static double library_cost(const struct view *view, const struct instruction *call)
{
    return cost_at(call, view->classes & LIBRARY, view->exact ? COST_INSTRUCTIONS : COST_TIME);
}

/* A call that the same function of the source makes on both sides is only made more often. */
static bool does_without(const struct view *view, const struct instruction *call)
{
    const char *caller = place_in_routine(call).function;
    for (size_t i = 0; i < view->theirs->count; i++) {
        const struct instruction *at = view->theirs->code[i];
        if (is_call_of(at, call->callee) && at->called &&
            strcmp(place_in_routine(at).function, caller) == 0)
            return false;
    }
    return calls_to(view->theirs, call->callee) <= MAJORITY * calls_to(view->mine, call->callee);
}

/* Returns the costliest of the calls that the other side lacks, and sums up their costs. */
static const struct instruction *spare_calls(const struct view *view, struct strings *callees,
                                             double *total)
{
    const struct instruction *best = NULL;
    double all = cost_in(view->mine, LIBRARY, view->exact ? COST_INSTRUCTIONS : COST_TIME);
    for (size_t i = 0; i < view->mine->count; i++) {
        const struct instruction *at = view->mine->code[i];
        if (!at->called || !is_live_call(at))
            continue;
        double cost = library_cost(view, at);
        if (cost <= TRACE * all || !does_without(view, at))
            continue;
        *total += cost;
        if (cost >= SLIGHT * all)
            strings_add_once(callees, at->callee);
        if (!best || cost > library_cost(view, best))
            best = at;
    }
    return best;
}

/* Such a loop moves or compares memory, and computes next to nothing. */
static bool only_touches_memory(const struct loop *loop)
{
    struct mix mix = {0};
    mix_add_loop(&mix, loop, false);
    double accesses = mix.traits[IS_LOAD] + mix.traits[IS_STORE];
    bool only = accesses > 0 && mix.traits[IS_CALL] <= SLIGHT * accesses &&
                mix_computing(&mix) <= MAJORITY * accesses;
    mix_free(&mix);
    return only;
}

/* The other side's loop whose work this call does, or NULL. */
static const struct loop *replaced_loop(const struct view *view, const struct instruction *call)
{
    const struct loop *own = unpaired_loop(view->mine);
    double theirs = heat_of_part(view, view->theirs);
    bool hands_over = call->called && library_cost(view, call) >= heat_of_part(view, view->mine) &&
                      share_of(&view->mine->mix, IS_VECTOR) < LEAST_VECTORS;
    for (size_t i = 0; i < view->theirs->loop_count; i++) {
        const struct loop *loop = view->theirs->loops[i];
        if (loop->heat < SLIGHT * theirs || (own && !hands_over && own->heat > SLIGHT * theirs))
            break;
        bool moves_memory = !call->callee || is_memory_function(call->callee);
        if ((moves_memory && !loop->match && only_touches_memory(loop)) ||
            (hands_over &&
             loop->heat >= fmax(ALIKE * theirs, view->exact ? work_of(view, view->mine) : 0)))
            return loop;
    }
    return NULL;
}

/* By time where that is known, as a library's instructions need not be like the caller's. */
static double library_part(const struct view *view)
{
    enum cost cost = view->is_slower || !view->exact ? COST_TIME : COST_INSTRUCTIONS;
    double library = surplus_cost(view, LIBRARY, cost);
    double rest = surplus_cost(view, view->classes & ~LIBRARY, cost);
    return library > 0 && library + rest > 0 ? library / (library + fmax(rest, 0)) : 0;
}

/* Library functions that both sides call, but that cost this side much more. */
static void describe_dearer_calls(const struct view *view, struct strings *named,
                                  struct buffer *text)
{
    const struct part *parts[] = {view->mine, view->theirs};
    double least = SLIGHT * surplus_cost(view, LIBRARY, COST_INSTRUCTIONS);
    for (size_t i = 0; least > 0 && i < view->mine->count; i++) {
        const struct instruction *call = view->mine->code[i];
        if (!is_live_call(call) || library_cost(view, call) < least ||
            strings_has(named, call->callee))
            continue;
        strings_add(named, call->callee);
        double costs[2] = {0};
        for (size_t own = 0; own < 2; own++)
            for (size_t j = 0; j < parts[own]->count; j++)
                if (is_call_of(parts[own]->code[j], call->callee))
                    costs[own] += library_cost(view, parts[own]->code[j]);
        if (costs[0] - costs[1] < least)
            continue;
        buffer_puts(text, " Its calls of ");
        put_short_name(call->callee, text);
        buffer_printf(text, " also run %s, against %s.", counted(costs[0], "instruction").text,
                      grouped(costs[1]).text);
    }
}

static void describe_library_call(const struct view *view, const struct instruction *call,
                                  const struct strings *callees, struct buffer *text)
{
    buffer_printf(text, "%s %s ", view->me, call->callee ? "calls" : "uses the string instruction");
    put_short_name(call->callee ? call->callee : call->mnemonic, text);
    double times = call->callee ? calls_to(view->mine, call->callee) : call->count;
    if (view->exact)
        buffer_printf(text, " %s an op", counted(times, "time").text);
    for (size_t i = 0, shown = 0; call->callee && i < callees->count; i++)
        if (strcmp(callees->items[i], call->callee) != 0) {
            buffer_puts(text, shown++ ? " and " : ", and also ");
            put_short_name(callees->items[i], text);
        }
}

/* A string instruction counts as one, so only its time shows. That may land on the next. */
static bool takes_the_time(const struct view *view, const struct instruction *string)
{
    const struct routine *routine = string->routine;
    double share = string->time_share;
    share += string + 1 < routine->code + routine->count ? string[1].time_share : 0;
    double lost = surplus_cost(view, view->classes, COST_TIME);
    return view->is_slower && lost > 0 && share * view->my_ns >= GOOD_PART * lost;
}

bool finds_library_call(const struct view *view, struct claim *claim)
{
    struct strings callees = {0};
    double cost = 0;
    const struct instruction *call = spare_calls(view, &callees, &cost);
    const struct instruction *string = surplus(view, IS_STRING) > 0
                                           ? extra_instruction(view->mine, view->theirs, IS_STRING)
                                           : NULL;
    bool is_slow_string = string && takes_the_time(view, string);
    call = call && !is_slow_string ? call : string;
    const struct loop *loop = call ? replaced_loop(view, call) : NULL;
    double all =
        view->exact ? work_of(view, view->mine) : cost_in(view->mine, view->classes, COST_TIME);
    /* One library function may also stand in for another. */
    bool swaps =
        is_slow_string || (cost >= MAJORITY * all && cost_in(view->theirs, LIBRARY, COST_TIME) > 0);
    bool holds =
        loop || (cost >= NOTICEABLE * all && library_part(view) > 0) || (swaps && view->is_slower);
    if (call && holds) {
        claim->example = call;
        claim->place = place_of(call);
        claim->amount = view->exact ? cost : view->mine->mix.weight;
        claim->classes = loop || swaps || library_part(view) >= GOOD_PART ? 0 : LIBRARY;
        describe_library_call(view, call, &callees, &claim->text);
        buffer_printf(&claim->text, "; %s %s", view->them, loop ? "has a loop" : "does without");
        if (loop && view->exact)
            buffer_printf(&claim->text, " of %s an op", counted(loop->trips, "trip").text);
        buffer_puts(&claim->text, ".");
        describe_dearer_calls(view, &callees, &claim->text);
    }
    strings_free(&callees);
    return call && holds;
}

bool finds_indirect_calls(const struct view *view, struct claim *claim)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    if (mine->traits[IS_INDIRECT] == 0 ||
        mine->traits[IS_INDIRECT] < FAR_MORE * theirs->traits[IS_INDIRECT])
        return false;
    const struct instruction *call = extra_instruction(view->mine, view->theirs, IS_INDIRECT);
    claim->example = call;
    claim->place = place_of(call);
    claim->amount = surplus(view, IS_INDIRECT);
    buffer_printf(&claim->text, "%s makes %s through a pointer (%s", view->me,
                  how_many(view, mine->traits[IS_INDIRECT], "call").text, quoted(call).text);
    buffer_puts(&claim->text, call->callee ? ", to " : "");
    put_short_name(call->callee ? call->callee : "", &claim->text);
    buffer_printf(&claim->text, "); %s makes %s.", view->them,
                  or_none(theirs->traits[IS_INDIRECT]).text);
    return true;
}

/* The tests of what the callee returns. In line, its own comparisons take their place. */
static double tests_of_result(const struct part *part, const char *callee)
{
    double weight = 0;
    for (size_t i = 0; i + 1 < part->count; i++) {
        const struct instruction *call = part->code[i], *next = part->code[i + 1];
        if (is_call_of(call, callee) && has_trait(next, IS_COMPARE) && next->reads == REGISTER_RAX)
            weight += call->weight;
    }
    return weight;
}

/* Whether this side has the work of the callee, beyond what the other side has outside it. */
static bool has_body_of(const struct view *view, const char *callee)
{
    struct mix body = {0};
    for (size_t i = 0; i < view->theirs->count; i++)
        if (strcmp(view->theirs->code[i]->routine->name, callee) == 0)
            mix_add(&body, view->theirs->code[i]);
    double work = 0, found = 0;
    for (const struct operation_sum *sum = body.sums; sum < body.sums + body.count; sum++) {
        if (!sum->is_work && !name_in(sum->operation, "cmp lea"))
            continue;
        double outside = mix_sum(&view->theirs->mix, sum->operation)->weight - sum->weight;
        if (strcmp(sum->operation, "cmp") == 0)
            outside -= tests_of_result(view->theirs, callee);
        double spare = mix_sum(&view->mine->mix, sum->operation)->weight - outside;
        work += sum->weight;
        found += fmax(0, fmin(spare, sum->weight));
    }
    /* A callee that checks, as those of -ftrapv do, is more than the operation in its place. */
    bool checks = body.traits[IS_GUARD] > 0 && view->mine->mix.traits[IS_GUARD] == 0;
    mix_free(&body);
    return work > 0 && found >= MAJORITY * work && !checks;
}

/* How many of the other side's calls like this one have become code in line. */
static double calls_inlined(const struct view *view, const struct instruction *call)
{
    double gone = calls_to(view->theirs, call->callee) - calls_to(view->mine, call->callee);
    /* Without counts, a call in a hot function may still be one that never runs. */
    if (gone <= 0 || (!view->exact && !call->seen_calling))
        return 0;
    for (size_t i = 0; i < view->mine->count; i++)
        if (view->mine->code[i]->weight > 0 && is_inlined_from(view->mine->code[i], call->callee))
            return gone;
    /* A call of another function in its place is no inlining. */
    if (calls_to(view->theirs, NULL) - calls_to(view->mine, NULL) < NEARLY_ALL * gone)
        return 0;
    bool same_caller = strcmp(place_of(call).function, main_place(view->mine).function) == 0;
    return (same_caller || is_related(view)) && has_body_of(view, call->callee) ? gone : 0;
}

bool finds_inlined(const struct view *view, struct claim *claim)
{
    struct strings seen = {0};
    const struct instruction *best = NULL;
    double most = 0, all = calls_to(view->theirs, NULL);
    size_t functions = 0;
    for (size_t i = 0; i < view->theirs->count; i++) {
        const struct instruction *call = view->theirs->code[i];
        if (!is_live_call(call) || call->weight < TRACE * TRACE * all ||
            strings_has(&seen, call->callee))
            continue;
        strings_add(&seen, call->callee);
        double gone = calls_inlined(view, call);
        claim->amount += gone;
        functions += gone > 0;
        /* Of a chain of calls, name the first: the one in the loop. */
        if (gone > most || (best && gone == most && call->loop && !best->loop)) {
            most = gone;
            best = call;
        }
    }
    strings_free(&seen);
    if (!best)
        return false;
    claim->amount =
        fmax(claim->amount, -surplus_cost(view, CLASS_BIT(CLASS_CALL), COST_INSTRUCTIONS));
    claim->place = place_of(best);
    buffer_printf(&claim->text, "%s has %s from ", view->them, how_many(view, most, "call").text);
    put_short_name(claim->place.function, &claim->text);
    buffer_puts(&claim->text, " to ");
    put_short_name(best->callee, &claim->text);
    buffer_printf(&claim->text, "; %s has its code in their place.", view->me);
    if (functions > 1)
        buffer_printf(&claim->text, " The same holds for %s.",
                      counted((double)functions - 1, "other function").text);
    claim->place.function = best->callee;
    return true;
}
