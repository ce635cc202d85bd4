/* Detectors of branches: those that a select replaced, and those that only check. */
#include "analysis/explain/detect/detector.h"

#include <math.h>

static double minority_of(const struct instruction *branch)
{
    return fmin(branch->taken, branch->count - branch->taken);
}

static double doubt_in(const struct part *part)
{
    double doubt = 0;
    for (size_t i = 0; i < part->count; i++)
        doubt += has_trait(part->code[i], IS_BRANCH) ? minority_of(part->code[i]) : 0;
    return doubt;
}

/*
 * The other side's branch that a select replaces: the hardest to predict of those that do not close
 * a loop, unless this side still has as much doubt. Among equals, that from the select's own line.
 */
static const struct instruction *main_choice(const struct view *view,
                                             const struct instruction *select)
{
    const struct part *part = view->theirs;
    double doubt_lost = fmax(doubt_in(part) - doubt_in(view->mine), 0);
    const struct instruction *best = NULL;
    double most = 0;
    for (size_t i = 0; i < part->count; i++) {
        const struct instruction *at = part->code[i];
        if (!has_trait(at, IS_BRANCH) || has_trait(at, IS_GUARD))
            continue;
        bool closes = at->loop && at->loop->control == at;
        bool remains = minority_of(at) > FAR_MORE * doubt_lost + NOTICEABLE * at->count;
        double doubt =
            at->weight * TRACE * (closes || remains ? SLIGHT : 1) + (remains ? 0 : minority_of(at));
        doubt *= from_same_line(at, select) ? 1 + SLIGHT : 1;
        if (doubt > most) {
            most = doubt;
            best = at;
        }
    }
    return best;
}

/* Sums the instructions that leave a single bit, to be added as in `n += x & 1`. */
static struct operation_sum single_bits(const struct part *part)
{
    struct operation_sum bits = {0};
    for (size_t i = 0; i < part->count; i++) {
        const struct instruction *at = part->code[i];
        if (!(strcmp(at->operation, "and") == 0 && at->constant == 1) &&
            !(strcmp(at->operation, "shr") == 0 && at->constant == 31))
            continue;
        bits.weight += at->weight;
        if (!bits.heaviest || at->weight > bits.heaviest->weight)
            bits.heaviest = at;
    }
    return bits;
}

/* What chooses without a branch on this side, and how much more of it there is; 0 if nothing. */
static struct operation_sum spare_selects(const struct view *view)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    /* Unrolling multiplies the selects in hot code and saves branches, but replaces none. */
    if (mine->traits[IS_SELECT] > 0 &&
        mine->traits[IS_SELECT] >= CLEARLY_MORE * theirs->traits[IS_SELECT])
        return (struct operation_sum){.weight = surplus(view, IS_SELECT),
                                      .heaviest = mine->heaviest[IS_SELECT]};
    /* A single bit has many uses. It is a select only if a branch that went both ways is gone. */
    struct operation_sum bits = single_bits(view->mine);
    bits.weight -= single_bits(view->theirs).weight;
    double doubt = doubt_in(view->theirs);
    bool replaces = view->exact && is_same_function(view) && doubt >= SLIGHT * bits.weight &&
                    doubt <= bits.weight && doubt_in(view->mine) < GOOD_PART * doubt;
    return replaces ? bits : (struct operation_sum){0};
}

bool finds_branchless(const struct view *view, struct claim *claim)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    struct operation_sum selects = spare_selects(view);
    double replaced = fmin(selects.weight, -surplus(view, IS_BRANCH));
    if (!selects.heaviest || !does_same_work(view))
        return false;
    /* One select does not explain a dozen more branches, nor a great many more instructions. */
    if (replaced <= 0 || replaced < -GOOD_PART * surplus(view, IS_BRANCH) ||
        replaced < NOTICEABLE * fabs(mine->weight - theirs->weight))
        return false;
    const struct instruction *select = selects.heaviest, *branch = main_choice(view, select);
    if (!branch || (view->theirs->loop_count == 1 && branch == view->theirs->loops[0]->control &&
                    theirs->traits[IS_BRANCH] < CLEARLY_MORE * branch->weight))
        return false;
    if (!view->exact && select->loop && (!branch->loop || branch == branch->loop->control))
        return false;
    claim->example = select;
    claim->place = place_of(select);
    claim->amount = replaced;
    buffer_printf(&claim->text, "%s chooses with %s and has %s; %s has %s", view->me,
                  quoted(select).text, how_many(view, mine->traits[IS_BRANCH], "branch").text,
                  view->them, grouped(theirs->traits[IS_BRANCH]).text);
    if (view->exact)
        buffer_printf(&claim->text, ", with a %s that is taken %.0f%% of the time",
                      branch->mnemonic, 100 * branch->taken / branch->count);
    buffer_puts(&claim->text, ".");
    return true;
}

/* What the program calls when the guard fails, or NULL. */
static const char *failure_of(const struct instruction *guard)
{
    const struct routine *routine = guard->routine;
    const struct instruction *at = routine_at(routine, guard->target);
    if (!at || !at->doomed)
        at = guard + 1;
    for (; at < routine->code + routine->count && at->doomed && !has_trait(at, IS_JUMP); at++)
        if (at->callee || has_trait(at, IS_TRAP))
            return at->callee ? at->callee : at->mnemonic;
    return NULL;
}

bool finds_checks(const struct view *view, struct claim *claim)
{
    double one_way = fmax(surplus(view, IS_ONE_WAY), surplus(view, IS_GUARD));
    double extra = fmin(one_way, surplus(view, IS_BRANCH));
    bool guards = surplus(view, IS_GUARD) >= MAJORITY * extra;
    /* A guard that ends the program is a check between any two versions of a function. */
    if (extra <= 0 || !(guards ? is_related(view) : does_same_work(view)))
        return false;
    /* A switch compares with cases that never come, too. */
    if (!guards && extra <= -BRANCHES_OF_A_TABLE * surplus(view, IS_COMPUTED_JUMP))
        return false;
    const struct instruction *check =
        extra_instruction(view->mine, view->theirs, guards ? IS_GUARD : IS_ONE_WAY);
    claim->example = check;
    claim->place = place_of(check);
    claim->amount = extra;
    /* A guard needs a frame for the call that fails. */
    claim->classes = CLASS_BIT(CLASS_CHECK) | (guards ? CLASS_BIT(CLASS_CALL) : 0);
    buffer_printf(&claim->text, "%s has %s that %s lacks and that %s (%s at 0x%lx)", view->me,
                  how_many(view, extra, "branch").text, view->them,
                  view->exact ? "always went the same way" : "only a failure takes",
                  check->mnemonic, check->address);
    const char *failure = guards ? failure_of(check) : NULL;
    if (failure)
        buffer_printf(&claim->text, "; the other way leads to %s", failure);
    buffer_puts(&claim->text, ".");
    return true;
}

/* A way out of a loop that the other side's loop lacks altogether keeps a compiler from reshaping
 * it. */
bool finds_blocking_checks(const struct view *view, struct claim *claim)
{
    const struct part *mine = view->mine, *theirs = view->theirs;
    if (!mine->loop_count || !theirs->loop_count || !mine->loops[0]->match ||
        !is_same_function(view))
        return false;
    double my_trips = view->exact ? mine->loops[0]->trips : 1;
    double their_trips = view->exact ? theirs->loops[0]->trips : 1;
    return mine->mix.traits[IS_ONE_WAY] >= NEARLY_ALL * my_trips &&
           theirs->mix.traits[IS_ONE_WAY] < MAJORITY * their_trips && finds_checks(view, claim);
}
