/* Detectors of costly kinds of instruction: locked ones, divisions, and accesses to the stack. */
#include "analysis/explain/detect/detector.h"

#include <math.h>

/* With counts, those of a mutex's functions count too. */
static double atomics_in(const struct view *view, const struct part *part)
{
    return view->exact ? cost_in(part, view->classes, COST_ATOMICS) : part->mix.traits[IS_ATOMIC];
}

bool finds_atomics(const struct view *view, struct claim *claim)
{
    double mine = atomics_in(view, view->mine), theirs = atomics_in(view, view->theirs);
    if (mine == 0 || mine < FAR_MORE * theirs)
        return false;
    /* Twice the work has twice the locks. */
    if (theirs > 0 &&
        mine / work_of(view, view->mine) < CLEARLY_MORE * theirs / work_of(view, view->theirs))
        return false;
    claim->example = view->exact ? costliest(view->mine, view->classes, COST_ATOMICS)
                                 : view->mine->mix.heaviest[IS_ATOMIC];
    if (!claim->example)
        return false;
    claim->place = place_of(claim->example);
    claim->amount = mine - theirs;
    buffer_printf(&claim->text, "%s has %s (%s); %s has %s.", view->me,
                  how_many(view, mine, "locked instruction").text, quoted(claim->example).text,
                  view->them, or_none(theirs).text);
    return true;
}

static double divided_elements(const struct mix *mix)
{
    const struct instruction *divide = mix->heaviest[IS_DIVIDE];
    return divide ? mix->traits[IS_DIVIDE] * fmax(divide->lanes, 1) : 0;
}

static const struct instruction *stand_in_for_division(const struct view *view)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    if (surplus(view, IS_MULTIPLY) < 0)
        return extra_instruction(view->theirs, view->mine, IS_MULTIPLY);
    if (mix_sum(theirs, "and")->weight > mix_sum(mine, "and")->weight)
        return mix_sum(theirs, "and")->heaviest;
    return surplus(view, IS_SHIFT) < 0 ? theirs->heaviest[IS_SHIFT] : NULL;
}

bool finds_division(const struct view *view, struct claim *claim)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    double my_count = divided_elements(mine), their_count = divided_elements(theirs);
    if (my_count == 0 || their_count > (view->exact ? ALIKE * my_count : 0))
        return false;
    /* If the other side hardly works here at all, the divisions are not the point. */
    if (theirs->weight < SLIGHT * my_count ||
        (!is_related(view) && share_of(mine, IS_DIVIDE) < NOTICEABLE) ||
        their_count / theirs->weight > ALIKE * my_count / mine->weight)
        return false;
    claim->example = mine->heaviest[IS_DIVIDE];
    claim->place = place_of(claim->example);
    claim->amount = my_count - their_count;
    buffer_printf(&claim->text, "%s has %s (%s); %s has %s", view->me,
                  how_many(view, mine->traits[IS_DIVIDE], "division").text,
                  quoted(mine->heaviest[IS_DIVIDE]).text, view->them,
                  or_none(theirs->traits[IS_DIVIDE]).text);
    const struct instruction *stand_in = stand_in_for_division(view);
    if (stand_in)
        buffer_printf(&claim->text, " and %s instead (%s)",
                      has_trait(stand_in, IS_MULTIPLY) ? "multiplies"
                      : has_trait(stand_in, IS_SHIFT)  ? "shifts"
                                                       : "masks",
                      quoted(stand_in).text);
    buffer_puts(&claim->text, ".");
    return true;
}

/* The share of the part's samples that falls to stack accesses, each block's being spread evenly.
 */
static double sampled_stack_share(const struct part *part)
{
    double share = 0, block_share = 0, length = 0, accesses = 0;
    for (size_t i = 0; i < part->count; i++) {
        const struct instruction *at = part->code[i];
        block_share += at->time_share;
        accesses += has_trait(at, IS_STACK);
        length++;
        if (i + 1 == part->count || part->code[i + 1]->starts_block) {
            share += block_share * accesses / length;
            block_share = length = accesses = 0;
        }
    }
    return share > 0 ? share / part->mix.time_share : 0;
}

bool finds_spills(const struct view *view, struct claim *claim)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    double extra = surplus(view, IS_STACK);
    /* Data that only moved from the heap to the stack costs no more accesses. */
    double accesses = extra + surplus(view, IS_LOAD) + surplus(view, IS_STORE);
    if (extra <= 0 || accesses < MAJORITY * extra || !does_same_work(view) ||
        share_of(mine, IS_STACK) < CLEARLY_MORE * share_of(theirs, IS_STACK))
        return false;
    const struct instruction *example = mine->heaviest[IS_STACK];
    if (view->exact ? example->count < REPEATING_TRIPS : !example->loop)
        return false;
    /* A hot loop has cold paths, and a compiler puts its spills there if it can. */
    if (!view->exact && sampled_stack_share(view->mine) <
                            NOTICEABLE + CLEARLY_MORE * sampled_stack_share(view->theirs))
        return false;
    claim->example = example;
    claim->place = main_place(view->mine);
    claim->amount = extra;
    claim->classes = CLASS_BIT(CLASS_STACK);
    buffer_printf(&claim->text, "%s keeps values on the stack, with %s (%s); %s has %s.", view->me,
                  how_many(view, mine->traits[IS_STACK], "stack access").text, quoted(example).text,
                  view->them, or_none(theirs->traits[IS_STACK]).text);
    return true;
}
