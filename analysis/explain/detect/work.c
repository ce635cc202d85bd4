/* Detectors of how much code runs: more of it, all of it unoptimized, or none. */
#include "analysis/code/names.h"
#include "analysis/explain/detect/detector.h"

#include <math.h>

static double runs_of(const struct part *part)
{
    if (part->loop_count && part->loops[0]->match)
        return part->loops[0]->trips;
    const struct instruction *heaviest = heaviest_instruction(part);
    return heaviest ? heaviest->count : 0;
}

/* Peeling a loop takes a trip from each entry, and unrolling makes a trip longer. */
static bool is_reshaped(const struct view *view)
{
    if (!view->mine->loop_count || !view->theirs->loop_count)
        return false;
    const struct loop *mine = view->mine->loops[0], *theirs = view->theirs->loops[0];
    bool peeled = likeness(mine->trips / mine->entries, theirs->trips / theirs->entries) < EQUAL &&
                  mine->trips - theirs->trips <= PEELED_TRIPS * mine->entries;
    return peeled || ALIKE * theirs->heat / theirs->trips > mine->heat / mine->trips;
}

/* A few percent more are the data's doing, and news only if the time followed. */
static double work_factor(const struct view *view)
{
    double theirs = work_of(view, view->theirs);
    double factor =
        view->exact && !view->counts_vary && theirs > 0 ? work_of(view, view->mine) / theirs : 0;
    return factor >= 1 + (view->is_slower ? NOTICEABLE : SLIGHT) ? factor : 0;
}

/* The library's call if most of the extra work is below it; else NULL. */
static const struct instruction *busier_call(const struct view *view)
{
    const unsigned called = view->classes & ~OWN_CLASSES;
    bool is_below = surplus_cost(view, called, COST_INSTRUCTIONS) >
                    surplus_cost(view, OWN_CLASSES, COST_INSTRUCTIONS);
    return is_below ? costliest(view->mine, called, COST_INSTRUCTIONS) : NULL;
}

static void claim_instructions(const struct view *view, const char *where, struct claim *claim)
{
    const struct instruction *call = busier_call(view);
    double mine = work_of(view, view->mine), theirs = work_of(view, view->theirs);
    claim->place = call ? place_of(call) : main_place(view->mine);
    claim->factor = mine / theirs;
    claim->amount = mine - theirs;
    buffer_printf(&claim->text, "%s runs %s an op %s, and %s %s.", view->me,
                  counted(mine, "instruction").text, where, view->them, grouped(theirs).text);
    if (call && call->callee) {
        buffer_printf(&claim->text, " Most are below %s an op of ",
                      counted(call->count, "call").text);
        put_short_name(call->callee, &claim->text);
        buffer_puts(&claim->text, ".");
    }
}

bool finds_more_work(const struct view *view, struct claim *claim)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    double factor = work_factor(view), similarity = mix_similarity(mine, theirs);
    if (factor == 0 || likeness(mean_vector_bytes(mine), mean_vector_bytes(theirs)) < ALIKE)
        return false;
    double my_runs = runs_of(view->mine), their_runs = runs_of(view->theirs);
    bool in_proportion =
        my_runs >= (1 + NOTICEABLE) * their_runs && likeness(my_runs / their_runs, factor) >= ALIKE;
    bool nearly_same = in_proportion && my_runs >= (1 + SLIGHT) * their_runs &&
                       similarity >= NEARLY_ALL && is_related(view) && !is_reshaped(view);
    if (!nearly_same && !(is_same_code(view) && similarity >= ALIKE))
        return false;
    claim_instructions(view, "in the same code", claim);
    if (in_proportion && !busier_call(view)) {
        claim->factor = my_runs / their_runs;
        buffer_clear(&claim->text);
        buffer_printf(&claim->text, "%s runs the same %s %s an op, and %s %s.", view->me,
                      view->mine->loop_count ? "loop" : "code", counted(my_runs, "time").text,
                      view->them, counted(their_runs, "time").text);
    }
    return true;
}

/* The trips times the least constant that each adds or subtracts; 0 if there is none. */
static double distance_of(const struct loop *loop)
{
    double least = 0;
    for (const struct instruction *at = loop->first; at <= loop->last; at++) {
        double step = fmax(fabs((double)at->constant), 1);
        if (at->loop == loop && strcmp(at->operation, ADD_CONSTANT) == 0 &&
            at->count >= NEARLY_ALL * loop->trips && (least == 0 || step < least))
            least = step;
    }
    return least * loop->trips;
}

/*
 * A change of a loop's bounds or exits may also change how far it is unrolled. If the counter and
 * the loads agree on how much further it goes, the runs of the body can still be compared.
 */
bool finds_more_work_unrolled(const struct view *view, struct claim *claim)
{
    const struct part *mine = view->mine, *theirs = view->theirs;
    if (work_factor(view) == 0 || !mine->loop_count || !theirs->loop_count ||
        !is_same_function(view) || mine->mix.vector_bytes + theirs->mix.vector_bytes > 0 ||
        theirs->mix.traits[IS_LOAD] == 0 || distance_of(theirs->loops[0]) == 0)
        return false;
    double factor = mine->mix.traits[IS_LOAD] / theirs->mix.traits[IS_LOAD];
    if (factor < CLEARLY_MORE ||
        likeness(factor, distance_of(mine->loops[0]) / distance_of(theirs->loops[0])) < NEARLY_ALL)
        return false;
    claim->place = place_of(mine->loops[0]->control);
    claim->factor = factor;
    claim->amount = mine->mix.weight - theirs->mix.weight;
    buffer_printf(&claim->text, "In this loop %s goes through %s an op, and %s %s.", view->me,
                  counted(mine->mix.traits[IS_LOAD], "load").text, view->them,
                  grouped(theirs->mix.traits[IS_LOAD]).text);
    return true;
}

/* How often the code comes round: by loops, or else by calls or recursion. */
static double rounds_in(const struct part *part)
{
    double trips = 0;
    for (size_t i = 0; i < part->loop_count; i++)
        trips += part->loops[i]->trips;
    return fmax(trips, part->count ? heaviest_instruction(part)->count : 0);
}

/* Whatever else differs: a search that the other side does not need, or another algorithm. */
bool finds_more_trips(const struct view *view, struct claim *claim)
{
    double factor = work_factor(view), mine = rounds_in(view->mine),
           theirs = rounds_in(view->theirs);
    bool same = is_same_code(view);
    if (factor == 0 ||
        !(same || (factor >= FAR_MORE && (mine >= FAR_MORE * theirs || busier_call(view)))))
        return false;
    claim_instructions(view, same ? "in the same code" : "here", claim);
    const struct loop *loop = view->mine->loop_count ? view->mine->loops[0] : NULL;
    if (loop && !busier_call(view))
        buffer_printf(&claim->text, " This loop makes %s an op%s.",
                      counted(loop->trips, "trip").text,
                      loop->match ? "" : ", and the other side has none like it");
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
    if ((double)on_stack < SLIGHT * (double)routine->count)
        return false;
    if (routine->object &&
        object_optimization(routine->object, routine->entry->address) == UNOPTIMIZED)
        return true;
    /* A variadic function saves its arguments too, but only to pass them on. */
    double size = (double)routine->count;
    return (double)read_back >= LEAST_ON_STACK * (double)on_stack &&
           (double)on_stack >= LEAST_ON_STACK * size && (double)carried <= NOTICEABLE * size &&
           homed > 0 && (used & REGISTERS_R12_TO_R15) != REGISTERS_R12_TO_R15;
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
    if (unoptimized_share(view->mine) < MAJORITY || unoptimized_share(view->theirs) > SLIGHT)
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

/* A loop that only walks or searches has no formula: to do without it is to do less work. */
static bool computes(const struct loop *loop)
{
    struct mix mix = {0};
    mix_add_loop(&mix, loop, false);
    bool does = mix.traits[IS_LOAD] + mix.traits[IS_CALL] == 0 ||
                mix_computing(&mix) + mix.traits[IS_STORE] >= MAJORITY * fmax(loop->trips, 1);
    mix_free(&mix);
    return does;
}

bool finds_eliminated(const struct view *view, struct claim *claim)
{
    const struct loop *loop = unpaired_loop(view->theirs);
    if (!loop || unpaired_loop(view->mine) ||
        loop->heat < SLIGHT * heat_of_part(view, view->theirs) || !computes(loop))
        return false;
    double gone = 0;
    for (size_t i = 0; i < view->theirs->loop_count; i++)
        gone += view->theirs->loops[i]->match ? 0 : view->theirs->loops[i]->heat;
    double left = work_of(view, view->mine) - (work_of(view, view->theirs) - gone);
    double my_ns = view->my_ns * cost_in(view->mine, view->classes, COST_TIME);
    if (view->exact ? left > fmin(GOOD_PART * gone, loop->trips)
                    : my_ns >= GOOD_PART * view->their_ns * gone)
        return false;
    claim->place = place_of(loop->control);
    claim->amount = view->exact ? gone : view->theirs->mix.weight;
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
