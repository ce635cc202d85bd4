/* Rules on how much code runs, and where: more of it, in line, in a library or not at all. */
#include "analysis/code/names.h"
#include "analysis/explain/rule.h"

#include <math.h>
#include <string.h>

/* The call, the return, and moving arguments and saved registers. */
enum { CALL_COST = 6 };

static double runs_of(const struct part *part)
{
    if (part->loop_count && part->loops[0]->match)
        return part->loops[0]->trips;
    const struct instruction *heaviest = heaviest_instruction(part);
    return heaviest ? heaviest->count : 0;
}

/* Peeling or rotating a loop takes a trip from each entry, and leaves the work as it was. */
static bool differs_by_peeling(const struct view *view)
{
    if (!view->mine->loop_count || !view->theirs->loop_count)
        return false;
    const struct loop *mine = view->mine->loops[0], *theirs = view->theirs->loops[0];
    return likeness(mine->trips / mine->entries, theirs->trips / theirs->entries) < 0.97 &&
           mine->trips - theirs->trips <= 2.1 * mine->entries;
}

/* Unrolling a long body hardly changes its mix, but makes a trip longer. */
static bool has_longer_trips(const struct part *part, const struct part *other)
{
    if (!part->loop_count || !other->loop_count)
        return false;
    const struct loop *loop = part->loops[0], *peer = other->loops[0];
    return loop->heat / loop->trips > 1.35 * peer->heat / peer->trips;
}

static bool is_nearly_same_code(const struct view *view)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    return mix_similarity(mine, theirs) >= 0.85 && is_related(view) && !differs_by_peeling(view) &&
           !has_longer_trips(view->theirs, view->mine) &&
           likeness(mean_vector_bytes(mine), mean_vector_bytes(theirs)) > 0.8;
}

bool finds_more_work(const struct view *view, struct claim *claim)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    if (!view->exact || theirs->weight == 0 || mine->weight < 1.02 * theirs->weight)
        return false;
    double my_runs = runs_of(view->mine), their_runs = runs_of(view->theirs);
    double by_runs = my_runs / their_runs, by_weight = mine->weight / theirs->weight;
    bool in_proportion = by_runs >= 1.02 && likeness(by_runs, by_weight) >= 0.75;
    if (!is_same_code(view) && !(in_proportion && by_runs >= 1.1 && is_nearly_same_code(view)))
        return false;
    const struct routine *routine = heaviest_instruction(view->mine)->routine;
    claim->place = main_place(view->mine);
    claim->factor = in_proportion ? by_runs : by_weight;
    claim->amount = claim->most = mine->weight - theirs->weight;
    if (in_proportion && !routine->in_memory_function)
        buffer_printf(&claim->text, "%s runs the same %s %s an op, and %s %s.", view->me,
                      view->mine->loop_count ? "loop" : "code", counted(my_runs, "time").text,
                      view->them, counted(their_runs, "time").text);
    else
        buffer_printf(&claim->text, "%s runs %s an op in the same code (%s), and %s %s.", view->me,
                      counted(mine->weight, "instruction").text, routine->name, view->them,
                      grouped(theirs->weight).text);
    return true;
}

static bool moves_to_memory(const struct instruction *at)
{
    const char *last = strrchr(at->operands, ')');
    return has_trait(at, IS_MOVE) && last && !last[1];
}

/*
 * Without optimization every variable has its home in the frame, so no register carries a value
 * from one block to the next. This holds for a single function too, which flags would not show.
 */
static bool is_unoptimized(const struct routine *routine)
{
    size_t on_stack = 0, carried = 0, blocks = 0, homed = 0, read_back = 0;
    unsigned written = 0, used = 0;
    for (const struct instruction *at = routine->entry; at < routine->code + routine->count; at++) {
        if (at->starts_block && blocks++ > 0)
            written = 0;
        unsigned incoming = at->reads & ~written & ~(unsigned)(REGISTER_RSP | REGISTER_RBP);
        on_stack += has_trait(at, IS_STACK);
        read_back += has_trait(at, IS_STACK) && !moves_to_memory(at);
        if (blocks == 1)
            homed += has_trait(at, IS_STACK) && has_trait(at, IS_MOVE) &&
                     (incoming & REGISTERS_OF_ARGUMENTS);
        else if (!has_trait(at, IS_NOP))
            carried += incoming != 0;
        written |= has_trait(at, IS_CALL) ? ~0U : at->writes;
        used |= at->writes;
    }
    if (on_stack * 8 < routine->count)
        return false;
    if (routine->object &&
        object_optimization(routine->object, routine->entry->address) == UNOPTIMIZED)
        return true;
    /* A variadic function saves its arguments too, but only to pass them on. */
    if (read_back * 5 < on_stack)
        return false;
    return on_stack * 5 >= routine->count && carried * 25 <= routine->count && homed > 0 &&
           (used & REGISTERS_R12_TO_R15) != REGISTERS_R12_TO_R15;
}

static double unoptimized_share(const struct part *part)
{
    const struct routine *routine = NULL;
    bool unoptimized = false;
    double weight = 0;
    for (size_t i = 0; i < part->count; i++) {
        if (part->code[i]->routine != routine) {
            routine = part->code[i]->routine;
            unoptimized = is_unoptimized(routine);
        }
        weight += unoptimized ? part->code[i]->weight : 0;
    }
    return weight > 0 ? weight / part->mix.weight : 0;
}

bool finds_unoptimized(const struct view *view, struct claim *claim)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    if (unoptimized_share(view->mine) < 0.5 || unoptimized_share(view->theirs) > 0.2)
        return false;
    claim->place = main_place(view->mine);
    claim->amount = mine->weight;
    buffer_printf(&claim->text,
                  "%s was built without optimization: its variables live on the stack, which "
                  "%.0f%% of its instructions here use, against %.0f%% in %s.",
                  view->me, 100 * mine->traits[IS_STACK] / mine->weight,
                  theirs->weight > 0 ? 100 * theirs->traits[IS_STACK] / theirs->weight : 0,
                  view->them);
    return true;
}

/* A PLT stub has its function's name, and its jump is no second call. */
static bool is_live_call(const struct instruction *at)
{
    return at->callee && at->weight > 0 && !has_trait(at, IS_BRANCH) &&
           strcmp(at->callee, at->routine->name) != 0 && !at->routine->in_memory_function;
}

/* With NULL, of all functions. */
static double calls_to(const struct part *part, const char *callee)
{
    double weight = 0;
    for (size_t i = 0; i < part->count; i++)
        if (is_live_call(part->code[i]) && (!callee || strcmp(part->code[i]->callee, callee) == 0))
            weight += part->code[i]->weight;
    return weight;
}

static const struct loop *unpaired_loop(const struct part *part)
{
    for (size_t i = 0; i < part->loop_count; i++)
        if (!part->loops[i]->match)
            return part->loops[i];
    return NULL;
}

/* The tests of what the callee returns. In line, its own comparisons take their place. */
static double tests_of_result(const struct part *part, const char *callee)
{
    double weight = 0;
    for (size_t i = 0; i + 1 < part->count; i++) {
        const struct instruction *call = part->code[i], *next = part->code[i + 1];
        if (is_live_call(call) && strcmp(call->callee, callee) == 0 &&
            has_trait(next, IS_COMPARE) && next->reads == REGISTER_RAX)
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
    for (const struct operation_sum *tally = body.tallies; tally < body.tallies + body.count;
         tally++) {
        if (!tally->is_work && strcmp(tally->operation, "cmp") != 0 &&
            strcmp(tally->operation, "lea") != 0)
            continue;
        double outside = mix_tally(&view->theirs->mix, tally->operation)->weight - tally->weight;
        if (strcmp(tally->operation, "cmp") == 0)
            outside -= tests_of_result(view->theirs, callee);
        double spare = mix_tally(&view->mine->mix, tally->operation)->weight - outside;
        work += tally->weight;
        found += fmax(0, fmin(spare, tally->weight));
    }
    /* A callee that checks, as those of -ftrapv do, is more than the operation in its place. */
    bool checks = body.traits[IS_GUARD] > 0 && view->mine->mix.traits[IS_GUARD] == 0;
    mix_free(&body);
    return work > 0 && found >= 0.5 * work && !checks;
}

/* Without counts, a call in a hot function may still be one that never runs. */
static bool is_seen_to_run(const struct part *part, const struct instruction *call)
{
    bool seen = call->seen_calling;
    for (size_t i = 0; !seen && i < part->count; i++)
        seen = part->code[i]->time_share > 0 &&
               strcmp(part->code[i]->routine->name, call->callee) == 0;
    return seen && call->routine->time_share >= 0.02;
}

/* A memcpy in line has accesses of its own. One that was dropped or hoisted leaves none. */
static double spare_accesses(const struct view *view)
{
    return fmax(surplus(view, IS_LOAD), 0) + fmax(surplus(view, IS_STORE), 0) +
           fmax(surplus(view, IS_STACK), 0) + fmax(surplus(view, IS_STRING), 0);
}

/* How many of the other side's calls like this one have become code in line. */
static double calls_inlined(const struct view *view, const struct instruction *call)
{
    if (!view->exact && !is_seen_to_run(view->theirs, call))
        return 0;
    double gone = calls_to(view->theirs, call->callee) - calls_to(view->mine, call->callee);
    if (gone <= 0)
        return 0;
    for (size_t i = 0; i < view->mine->count; i++)
        if (view->mine->code[i]->weight > 0 && is_inlined_from(view->mine->code[i], call->callee))
            return gone;
    /* A call of another function in its place is no inlining. */
    if (calls_to(view->theirs, NULL) - calls_to(view->mine, NULL) < 0.9 * gone)
        return 0;
    bool same_caller = strcmp(place_of(call).function, main_place(view->mine).function) == 0;
    if (is_memory_function(call->callee))
        return same_caller && !unpaired_loop(view->mine) && spare_accesses(view) >= 0.9 * gone
                   ? gone
                   : 0;
    return (same_caller || is_related(view)) && has_body_of(view, call->callee) ? gone : 0;
}

static double weight_from(const struct part *part, const char *function)
{
    double weight = 0;
    for (size_t i = 0; i < part->count; i++)
        if (strcmp(part->code[i]->routine->name, function) == 0 ||
            (part->code[i]->routine->in_memory_function && is_memory_function(function)) ||
            is_inlined_from(part->code[i], function))
            weight += part->code[i]->weight;
    return weight;
}

bool finds_inlined(const struct view *view, struct claim *claim)
{
    struct strings seen = {0};
    const struct instruction *best = NULL;
    double most = 0;
    size_t functions = 0;
    for (size_t i = 0; i < view->theirs->count; i++) {
        const struct instruction *call = view->theirs->code[i];
        if (!is_live_call(call) || strings_has(&seen, call->callee))
            continue;
        strings_add(&seen, call->callee);
        double gone = calls_inlined(view, call);
        claim->amount += gone * CALL_COST;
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
    claim->place = place_of(best);
    claim->reach =
        fmax(weight_from(view->mine, best->callee), weight_from(view->theirs, best->callee));
    buffer_printf(&claim->text, "%s has %s from ", view->them, how_many(view, most, "call").text);
    put_short_name(claim->place.function, &claim->text);
    buffer_puts(&claim->text, " to ");
    put_short_name(best->callee, &claim->text);
    bool by_string = is_memory_function(best->callee) && surplus(view, IS_STRING) >= 0.5 * most;
    buffer_printf(&claim->text, "; %s has %s in their place.", view->me,
                  by_string ? view->mine->mix.heaviest[IS_STRING]->mnemonic : "its code");
    if (functions > 1)
        buffer_printf(&claim->text, " The same holds for %s.",
                      counted((double)functions - 1, "other function").text);
    claim->place.function = best->callee;
    return true;
}

/* Such a loop moves or compares memory, and computes next to nothing. */
static bool only_touches_memory(const struct loop *loop)
{
    struct mix mix = {0};
    mix_add_loop(&mix, loop, false);
    double computing = 0, accesses = mix.traits[IS_LOAD] + mix.traits[IS_STORE];
    for (const struct operation_sum *tally = mix.tallies; tally < mix.tallies + mix.count; tally++)
        if (tally->is_work && !name_in(tally->operation, "(* pcmp* pmovmskb"))
            computing += tally->weight;
    bool calls = mix.traits[IS_CALL] > 0.1 * accesses;
    mix_free(&mix);
    return accesses > 0 && !calls && computing <= 0.5 * accesses;
}

static const struct instruction *new_memory_call(const struct view *view)
{
    const struct instruction *best = NULL;
    for (size_t i = 0; i < view->mine->count; i++) {
        const struct instruction *at = view->mine->code[i];
        if (is_live_call(at) && is_memory_function(at->callee) && !is_in_c_library(at->routine) &&
            (view->exact || at->seen_calling) && (!best || at->weight > best->weight) &&
            calls_to(view->theirs, at->callee) <=
                (view->exact ? 0.5 * calls_to(view->mine, at->callee) : 0))
            best = at;
    }
    return best || surplus(view, IS_STRING) <= 0 ? best : view->mine->mix.heaviest[IS_STRING];
}

/* Whether a memory function does most of this side's work, and in less than the loop takes. */
static bool hands_work_over(const struct view *view, const struct loop *loop)
{
    return view->exact && weight_in_memory_functions(view->mine) >= 0.5 * view->mine->mix.weight &&
           loop->heat >= fmax(view->mine->mix.weight, 0.8 * view->theirs->mix.weight);
}

/* Whether this side does the work in other loops of its own, so that a call is beside the point. */
static bool works_in_own_loops(const struct view *view)
{
    double heat = 0;
    for (size_t i = 0; i < view->mine->loop_count; i++)
        heat += view->mine->loops[i]->match ? 0 : view->mine->loops[i]->heat;
    return heat > 0.5 * heat_of_part(view, view->mine) &&
           heat > 0.1 * heat_of_part(view, view->theirs);
}

bool finds_library_call(const struct view *view, struct claim *claim)
{
    const struct instruction *call = works_in_own_loops(view) ? NULL : new_memory_call(view);
    for (size_t i = 0; call && i < view->theirs->loop_count; i++) {
        const struct loop *loop = view->theirs->loops[i];
        bool same_function = strcmp(place_of(call).function, place_of(loop->control).function) == 0;
        bool alone =
            loop->heat >= 0.5 * heat_of_part(view, view->theirs) && !unpaired_loop(view->mine);
        bool replaced = !loop->match && (same_function || alone) && only_touches_memory(loop);
        if (!replaced && !hands_work_over(view, loop))
            continue;
        claim->place = place_of(call);
        claim->amount =
            view->exact ? loop->heat : fmax(view->mine->mix.weight, view->theirs->mix.weight);
        buffer_printf(&claim->text, "%s %s %s where %s has a loop", view->me,
                      call->callee ? "calls" : "uses the string instruction",
                      call->callee ? call->callee : call->mnemonic, view->them);
        if (view->exact)
            buffer_printf(&claim->text, " of %s an op", counted(loop->trips, "trip").text);
        buffer_puts(&claim->text, ".");
        return true;
    }
    return false;
}

bool finds_eliminated(const struct view *view, struct claim *claim)
{
    const struct loop *loop = unpaired_loop(view->theirs);
    if (!loop || unpaired_loop(view->mine) || loop->heat < 0.1 * heat_of_part(view, view->theirs))
        return false;
    double gone = 0;
    for (size_t i = 0; i < view->theirs->loop_count; i++)
        gone += view->theirs->loops[i]->match ? 0 : view->theirs->loops[i]->heat;
    double left = view->mine->mix.weight - (view->theirs->mix.weight - gone);
    if (view->exact ? left > fmin(0.3 * gone, loop->trips)
                    : view->my_ns >= 0.2 * view->their_ns || loop->heat < 0.2)
        return false;
    claim->place = place_of(loop->control);
    claim->amount = view->theirs->mix.weight - (view->exact ? view->mine->mix.weight : 0);
    if (view->exact)
        buffer_printf(
            &claim->text,
            "%s runs this loop %s an op; %s has no loop here, and runs %s in place of %s.",
            view->them, counted(loop->trips, "time").text, view->me,
            counted(view->mine->mix.weight, "instruction").text,
            grouped(view->theirs->mix.weight).text);
    else
        buffer_printf(&claim->text, "%s spends its time in this loop; %s has no loop here.",
                      view->them, view->me);
    return true;
}
