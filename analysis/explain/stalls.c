/*
 * Causes of time that the instructions do not show: the kernel, misses and alignment. None is
 * reported unless the time changed, and the cause is large enough to account for much of it.
 */
#include "analysis/explain/inquiry.h"
#include "base/memory.h"

#include <math.h>

#define ENOUGH_OF_CHANGE 0.3
/* Alignment seldom costs more; a larger factor has another cause. */
#define MOST_LAYOUT_FACTOR 3
enum { CACHE_LINE = 64 };

enum stall_model { MODEL_NONE = -1, MODEL_SYSCALLS = MISS_COUNT };

static const struct stall {
    enum kind kind;
    int model;        /* an enum miss or an enum stall_model: what stands in for the unit */
    const char *unit; /* that counts it, if it was measured; may be NULL */
    const char *noun;
    double most_ns; /* that one is likely to cost */
    bool in_kernel;
} stalls[] = {
    {KIND_PAGE_FAULTS, MODEL_NONE, "page-faults/op", "page fault", 3000, true},
    {KIND_KERNEL, MODEL_SYSCALLS, NULL, "system call", 2000, true},
    {KIND_CACHE_MISSES, MISS_LAST_LEVEL, "cache-misses/op", "last-level cache miss", 150, false},
    {KIND_CACHE_MISSES, MISS_L1, NULL, "first-level data cache miss", 30, false},
    {KIND_BRANCH_MISSES, MISS_BRANCH, "branch-misses/op", "branch miss", 20, false},
};

/* The slower side, and how much of its extra time is still to be accounted for. */
struct delay {
    int side;
    double whole, open; /* in ns */
    double work;        /* its instructions over the other side's; 1 if that is not known */
};

static double modelled(const struct instruction *instruction, int model)
{
    if (model == MODEL_SYSCALLS)
        return has_trait(instruction, IS_SYSCALL) ? instruction->count : 0;
    return model == MODEL_NONE ? instruction->time_share : instruction->misses[model];
}

static double modelled_in(const struct part *part, int model)
{
    double sum = 0;
    for (size_t i = 0; i < part->count; i++)
        sum += modelled(part->code[i], model);
    return sum;
}

static double extra_in(const struct inquiry *inquiry, const struct code_match *match, int side,
                       int model)
{
    if (model != MODEL_NONE)
        return modelled_in(&match->parts[side], model) - modelled_in(&match->parts[!side], model);
    return inquiry->timed ? sign_of(side) * time_change(inquiry, match)
                          : match_share(inquiry, match);
}

/* Where the side has most of it to spare. With MODEL_NONE, that is time. */
static const struct code_match *worst_match(const struct inquiry *inquiry, int side, int model)
{
    const struct code_match *worst = NULL;
    double most = 0;
    for (size_t i = 0; i < inquiry->pairing.count; i++) {
        double extra = extra_in(inquiry, inquiry->pairing.matches[i], side, model);
        if (extra > most && inquiry->pairing.matches[i]->parts[side].count) {
            most = extra;
            worst = inquiry->pairing.matches[i];
        }
    }
    return worst;
}

static struct source_place worst_place(const struct part *part, int model)
{
    const struct instruction *worst = heaviest_instruction(part);
    for (size_t i = 0; i < part->count; i++)
        if (modelled(part->code[i], model) > modelled(worst, model))
            worst = part->code[i];
    return place_of(worst);
}

static bool has_draft(const struct inquiry *inquiry, const struct code_match *match, unsigned kinds)
{
    for (size_t i = 0; i < inquiry->draft_count; i++)
        if (inquiry->drafts[i].match == match && KIND_BIT(inquiry->drafts[i].kind) & kinds)
            return true;
    return false;
}

/* Takes the time from the findings on instructions, to which the samples had given it. */
static struct draft_finding *add_stall(struct inquiry *inquiry, struct delay *delay, enum kind kind,
                                       const struct code_match *match, struct claim claim,
                                       double ns)
{
    for (size_t i = 0; kind != KIND_LAYOUT && i < inquiry->draft_count; i++)
        if (inquiry->drafts[i].kind < KIND_BRANCH_MISSES || inquiry->drafts[i].kind == KIND_CHANGED)
            inquiry->drafts[i].ns *= 1 - ns / delay->open;
    delay->open -= ns;
    struct draft_finding *draft = inquiry_add(inquiry, kind, delay->side, match, claim);
    draft->ns = sign_of(delay->side) * ns;
    draft->size = ns / inquiry->ns[delay->side];
    return draft;
}

/* Fills the amounts in one op, and returns whether a real counter gave them. */
static bool count_stalls(const struct inquiry *inquiry, const struct stall *stall,
                         double amounts[SIDES])
{
    const struct paired_unit *unit =
        stall->unit ? comparison_unit(inquiry->measured, stall->unit) : NULL;
    if (unit && unit->pairs) {
        amounts[OLD] = unit->values[OLD];
        amounts[NEW] = unit->values[NEW];
        return true;
    }
    for (size_t i = 0; inquiry->exact && stall->model != MODEL_NONE && i < inquiry->pairing.count;
         i++)
        for (int side = OLD; side < SIDES; side++)
            amounts[side] += modelled_in(&inquiry->pairing.matches[i]->parts[side], stall->model);
    return false;
}

static void try_stall(struct inquiry *inquiry, struct delay *delay, const struct stall *stall)
{
    int side = delay->side;
    double amounts[SIDES] = {0}, work = stall->in_kernel ? 1 : fmax(1, delay->work);
    bool is_counted = count_stalls(inquiry, stall, amounts);
    double beyond_work = inquiry->ns[side] - inquiry->ns[!side] * work;
    double ns =
        fmin((amounts[side] - amounts[!side]) * stall->most_ns, fmin(beyond_work, delay->open));
    if (amounts[side] < 1.3 * work * amounts[!side] || ns < ENOUGH_OF_CHANGE * delay->whole ||
        beyond_work < 0.1 * inquiry->ns[side])
        return;
    int model = inquiry->exact ? stall->model : MODEL_NONE;
    const struct code_match *match = worst_match(inquiry, side, model);
    match = match ? match : worst_match(inquiry, side, model = MODEL_NONE);
    if (!match)
        return;
    /*
     * Real predictors learn patterns that the model cannot, so it speaks only of like work. And
     * where a branch is gone, so are its misses: that has been said.
     */
    const unsigned branch_gone = KIND_BIT(KIND_BRANCHLESS) | KIND_BIT(KIND_VECTORIZED);
    if (stall->kind == KIND_BRANCH_MISSES &&
        (has_draft(inquiry, match, branch_gone) || (!is_counted && likeness(delay->work, 1) < 0.7)))
        return;
    struct claim claim = {.place = worst_place(&match->parts[side], model)};
    buffer_printf(&claim.text, "%s has %s an op, and %s %s%s.", side_name(side),
                  counted(amounts[side], stall->noun).text, side_name(!side),
                  grouped(amounts[!side]).text,
                  is_counted || stall->in_kernel ? "" : ", in callgrind's model of a CPU");
    add_stall(inquiry, delay, stall->kind, match, claim, ns)->evidence = EVIDENCE_EXACT;
}

static void try_kernel_samples(struct inquiry *inquiry, struct delay *delay)
{
    int side = delay->side;
    double mine = inquiry->sides[side].kernel_share, theirs = inquiry->sides[!side].kernel_share;
    double ns = fmin(mine * inquiry->ns[side] - theirs * inquiry->ns[!side], delay->open);
    const struct code_match *match = worst_match(inquiry, side, MODEL_NONE);
    if (!match || ns < ENOUGH_OF_CHANGE * delay->whole || mine < 0.15 || delay->open < delay->whole)
        return;
    struct claim claim = {.place = worst_place(&match->parts[side], MODEL_NONE)};
    buffer_printf(&claim.text, "%s spends %.0f%% of its time in the kernel, and %s %.0f%%.",
                  side_name(side), 100 * mine, side_name(!side), 100 * theirs);
    add_stall(inquiry, delay, KIND_KERNEL, match, claim, ns)->evidence = EVIDENCE_SAMPLED;
}

/* Without counts of each instruction, a PMU's total still shows the same code running more. */
static void add_counted_work(struct inquiry *inquiry, struct delay *delay, const struct view *view,
                             const struct code_match *match)
{
    struct claim claim = {.place = main_place(view->mine), .factor = delay->work};
    buffer_printf(&claim.text, "%s runs %.3g times the instructions of %s, in the same code.",
                  view->me, delay->work, view->them);
    add_stall(inquiry, delay, KIND_MORE_WORK, match, claim, delay->open)->evidence =
        EVIDENCE_SAMPLED;
}

static uint64_t start_of(const struct part *part)
{
    if (part->loop_count)
        return part->loops[0]->first->address;
    return heaviest_instruction(part)->address;
}

static void try_layout(struct inquiry *inquiry, struct delay *delay, const struct view *view,
                       const struct code_match *match)
{
    uint64_t mine = start_of(view->mine), theirs = start_of(view->theirs);
    double factor = inquiry->ns[delay->side] / inquiry->ns[!delay->side];
    if (mine % CACHE_LINE == theirs % CACHE_LINE || factor < 1.03 || factor > MOST_LAYOUT_FACTOR ||
        likeness(view->mine->mix.weight, view->theirs->mix.weight) < 0.98)
        return;
    double ns = inquiry->timed ? fmin(view->my_ns - view->their_ns, delay->open) : delay->open;
    if (ns < 0.5 * delay->whole)
        return;
    struct claim claim = {.place = main_place(view->mine)};
    buffer_printf(&claim.text,
                  "Both sides run the same instructions here, but in %s they start %d bytes into a "
                  "cache line (0x%lx), and in %s %d (0x%lx). To check, build both with "
                  "-falign-functions=64 -falign-loops=64.",
                  view->me, (int)(mine % CACHE_LINE), mine, view->them, (int)(theirs % CACHE_LINE),
                  theirs);
    add_stall(inquiry, delay, KIND_LAYOUT, match, claim, ns);
}

static double work_ratio(const struct inquiry *inquiry, int side)
{
    if (inquiry->exact)
        return inquiry->sides[side].instructions / inquiry->sides[!side].instructions;
    const struct paired_unit *unit = comparison_unit(inquiry->measured, "instructions/op");
    if (!unit || !(unit->values[OLD] > 0 && unit->values[NEW] > 0))
        return 1;
    return side == NEW ? unit->values[NEW] / unit->values[OLD]
                       : unit->values[OLD] / unit->values[NEW];
}

void judge_stalls(struct inquiry *inquiry)
{
    if (!inquiry->time_changed)
        return;
    struct delay delay = {.side = inquiry->ns[NEW] > inquiry->ns[OLD] ? NEW : OLD};
    delay.whole = delay.open = fabs(inquiry->ns[NEW] - inquiry->ns[OLD]);
    delay.work = work_ratio(inquiry, delay.side);
    for (size_t i = 0; i < COUNT_OF(stalls); i++)
        try_stall(inquiry, &delay, &stalls[i]);
    try_kernel_samples(inquiry, &delay);

    const struct code_match *match = worst_match(inquiry, delay.side, MODEL_NONE);
    if (!match || delay.open < delay.whole)
        return;
    struct view view = inquiry_view(inquiry, match, delay.side);
    if (!is_same_code(&view))
        return;
    if (!inquiry->exact && delay.work > 1.03)
        add_counted_work(inquiry, &delay, &view, match);
    else
        try_layout(inquiry, &delay, &view, match);
}
