/*
 * Each stall has its own evidence: the model, a counter, a flag or the samples. They are tried from
 * the most particular to the most general, and the first that can account for the time is named.
 */
#include "analysis/explain/stalls.h"

#include "analysis/explain/topdown.h"
#include "base/memory.h"

#include <inttypes.h>
#include <math.h>

/* The question: why does this side spend `ns` more here? */
struct delay {
    const struct analysis *analysis;
    const struct code_match *match;
    struct view view;
    int side;
    double ns, whole_ns; /* here, and in the whole op */
    double work;
};

static const struct modelled_stall {
    enum stall stall;
    enum kind kind;
    const char *label, *object;
} modelled_stalls[] = {
    {STALL_ATOMICS, KIND_ATOMICS, "lock", "locked instructions"},
    {STALL_DIVISION, KIND_DIVISION, "division", "divisions"},
    {STALL_FORWARDING, KIND_STORE_FORWARDING, "forwarding", "loads that span earlier stores"},
    {STALL_BRANCHES, KIND_BRANCH_MISSES, "branch miss", "mispredicted branches"},
    {STALL_CACHES, KIND_CACHE_MISSES, "cache miss", "data"},
    {STALL_CHAINS, KIND_DEPENDENCY_CHAIN, "chain", "results that depend on each other"},
};

static const char *const sources[STALL_COUNT] = {
    [STALL_L2] = "that misses L1 and comes from L2",
    [STALL_L3] = "that misses L2 and comes from L3",
    [STALL_MEMORY] = "that misses every cache and comes from memory",
    [STALL_TLB] = "whose pages miss the TLB",
};

const char *worst_stall(const struct part *part, const struct instruction *at, double *cycles)
{
    const char *label = NULL;
    *cycles = 0;
    for (size_t i = 0; i < COUNT_OF(modelled_stalls); i++) {
        enum cost cost = COST_SAVED + modelled_stalls[i].stall;
        double saved = cost_in(part, at ? ALL_CLASSES : OWN_CLASSES, cost);
        /* What one instruction gains, the next may lose again. */
        saved = at ? fmin(saved, cost_at(at, ALL_CLASSES, cost)) : saved;
        if (saved > *cycles) {
            *cycles = saved;
            label = modelled_stalls[i].label;
        }
    }
    return label;
}

bool model_agrees(const struct analysis *analysis)
{
    const struct side *sides = analysis->sides;
    const double *ns = analysis->ns;
    if (!analysis->exact || sides[NEW].modelled_ns == 0 || ns[NEW] == 0)
        return false;
    bool fits = likeness(sides[NEW].modelled_ns, ns[NEW]) >= MODEL_FIT;
    if (analysis->alone || sides[OLD].modelled_ns == 0)
        return analysis->alone && fits;
    if (analysis->time != TIME_CHANGED)
        return fits && likeness(sides[OLD].modelled_ns, ns[OLD]) >= MODEL_FIT;
    double agreement =
        log(sides[NEW].modelled_ns / sides[OLD].modelled_ns) / log(ns[NEW] / ns[OLD]);
    return agreement > 0 && likeness(agreement, 1) >= MODEL_AGREEMENT;
}

static double mine_of(const struct delay *delay, enum cost cost)
{
    return cost_in(delay->view.mine, delay->view.classes, cost);
}

static double theirs_of(const struct delay *delay, enum cost cost)
{
    return cost_in(delay->view.theirs, delay->view.classes, cost);
}

static double excess_of(const struct delay *delay, enum cost cost)
{
    return mine_of(delay, cost) - delay->work * theirs_of(delay, cost);
}

static double whole_excess(const struct delay *delay, enum cost cost)
{
    return total_cost(delay->analysis, delay->side, delay->view.classes, cost) -
           total_cost(delay->analysis, !delay->side, delay->view.classes, cost);
}

/* Evidence about the whole op can only be laid at a function that has much of its gap. */
static bool has_much_of_gap(const struct delay *delay)
{
    return delay->ns >= (delay->analysis->alone ? SLIGHT : GOOD_PART) * delay->whole_ns;
}

/* Starts a claim at the instruction with most of a cost, or else with most time. */
static bool begin(const struct delay *delay, enum kind kind, enum evidence evidence, enum cost cost,
                  struct stall_claim *found)
{
    const struct instruction *at = costliest(delay->view.mine, delay->view.classes, cost);
    at = at ? at : costliest(delay->view.mine, delay->view.classes, COST_TIME);
    if (at)
        *found = (struct stall_claim){kind, evidence, {.place = place_of(at), .example = at}, 1};
    return at != NULL;
}

static void put_amounts(const struct delay *delay, const char *verb, const char *noun, double mine,
                        double theirs, struct buffer *text)
{
    buffer_printf(text, "%s %s %s an op", delay->view.me, verb, counted(mine, noun).text);
    if (delay->view.them)
        buffer_printf(text, ", and %s %s", delay->view.them, or_none(theirs).text);
}

/* The part of one build's time here that the model, which knows no such cause, cannot find. */
static double unmodelled_part(const struct delay *delay)
{
    const struct analysis *analysis = delay->analysis;
    return analysis->alone ? 1 - analysis->sides[NEW].modelled_ns / analysis->ns[NEW] : 1;
}

static bool finds_false_sharing(const struct delay *delay, struct stall_claim *found)
{
    const struct shared_line *line = &delay->analysis->sides[delay->side].shared;
    double writes = mine_of(delay, COST_SHARED_WRITES);
    if (writes <= FAR_MORE * theirs_of(delay, COST_SHARED_WRITES) ||
        writes * MOST_NS_CACHE_MISS < GOOD_PART * delay->ns || unmodelled_part(delay) < GOOD_PART ||
        !begin(delay, KIND_FALSE_SHARING, EVIDENCE_MODELLED, COST_SHARED_WRITES, found))
        return false;
    struct buffer *text = &found->claim.text;
    found->part = unmodelled_part(delay);
    put_amounts(delay, "makes", "write", writes, theirs_of(delay, COST_SHARED_WRITES), text);
    buffer_printf(text, ", to cache lines in which another thread writes other bytes (%s): ",
                  quoted(found->claim.example).text);
    if (line->variables[0] && line->variables[1])
        buffer_printf(text, "%s shares a line with %s.", line->variables[0], line->variables[1]);
    else
        buffer_printf(text, "bytes %u and %u of one line.", line->offsets[0], line->offsets[1]);
    return true;
}

/* The flag says whether, and the samples say where. */
static bool finds_denormals(const struct delay *delay, struct stall_claim *found)
{
    const struct side *sides = delay->analysis->sides;
    const struct instruction *at = delay->view.mine->mix.heaviest[IS_FLOAT];
    bool alike =
        delay->analysis->alone ||
        ALIKE * delay->analysis->ns[delay->side] / delay->analysis->ns[!delay->side] >= 1 ||
        likeness(mine_of(delay, COST_INSTRUCTIONS), theirs_of(delay, COST_INSTRUCTIONS)) >=
            NEARLY_ALL;
    if (!sides[delay->side].denormals || sides[!delay->side].denormals || !at || !alike ||
        !has_much_of_gap(delay) || unmodelled_part(delay) < GOOD_PART)
        return false;
    *found = (struct stall_claim){KIND_DENORMALS,
                                  EVIDENCE_SAMPLED,
                                  {.place = place_of(at), .example = at},
                                  unmodelled_part(delay)};
    buffer_printf(&found->claim.text,
                  "%s computes on subnormal numbers, by the CPU's own flag, and its time goes to "
                  "this floating-point code (%s)",
                  delay->view.me, quoted(at).text);
    if (delay->view.them)
        buffer_printf(&found->claim.text, "; %s meets none", delay->view.them);
    buffer_puts(&found->claim.text, ".");
    return true;
}

/* NULL unless it was measured. */
static const struct paired_unit *counter(const struct delay *delay, const char *name)
{
    const struct paired_unit *unit = comparison_unit(delay->analysis->measured, name);
    return unit && isfinite(unit->values[delay->side]) ? unit : NULL;
}

static double counted_on(const struct paired_unit *unit, int side)
{
    return isfinite(unit->values[side]) ? unit->values[side] : 0;
}

/* Whether so many more events could take a good part of the time. */
static bool could_cover(double mine, double theirs, double most_ns, double ns)
{
    return mine >= CLEARLY_MORE * theirs && (mine - theirs) * most_ns >= GOOD_PART * ns;
}

static const struct counted_stall {
    enum kind kind;
    const char *unit, *noun;
    double most_ns;
    enum cost cost; /* that tells where */
} page_faults = {KIND_PAGE_FAULTS, "page-faults/op", "page fault", MOST_NS_PAGE_FAULT,
                 COST_KERNEL_TIME},
  cache_misses = {KIND_CACHE_MISSES, "cache-misses/op", "cache miss", MOST_NS_CACHE_MISS,
                  COST_MISSES},
  branch_misses = {KIND_BRANCH_MISSES, "branch-misses/op", "branch miss", MOST_NS_BRANCH_MISS,
                   COST_BRANCH_MISSES};

static bool counter_supports(const struct delay *delay, const struct counted_stall *stall)
{
    const struct paired_unit *unit = counter(delay, stall->unit);
    double work = stall->kind == KIND_PAGE_FAULTS ? 1 : delay->work;
    return unit && could_cover(counted_on(unit, delay->side), work * counted_on(unit, !delay->side),
                               stall->most_ns, delay->ns);
}

static bool finds_counted(const struct delay *delay, const struct counted_stall *stall,
                          struct stall_claim *found)
{
    if (!has_much_of_gap(delay) || !counter_supports(delay, stall) ||
        !begin(delay, stall->kind, EVIDENCE_SAMPLED, stall->cost, found))
        return false;
    const struct paired_unit *unit = counter(delay, stall->unit);
    put_amounts(delay, "has", stall->noun, counted_on(unit, delay->side),
                counted_on(unit, !delay->side), &found->claim.text);
    buffer_puts(&found->claim.text, ", by the counter; the samples point here.");
    found->part = stall->kind == KIND_PAGE_FAULTS ? unmodelled_part(delay) : GOOD_PART;
    return true;
}

static bool finds_page_faults(const struct delay *delay, struct stall_claim *found)
{
    return unmodelled_part(delay) >= GOOD_PART && finds_counted(delay, &page_faults, found);
}

static bool finds_kernel(const struct delay *delay, struct stall_claim *found)
{
    double calls = mine_of(delay, COST_SYSTEM_CALLS), theirs = theirs_of(delay, COST_SYSTEM_CALLS);
    double kernel_ns = surplus_cost(&delay->view, delay->view.classes, COST_KERNEL_TIME);
    if (could_cover(calls, theirs, MOST_NS_SYSTEM_CALL, delay->ns) &&
        unmodelled_part(delay) >= GOOD_PART &&
        begin(delay, KIND_KERNEL, EVIDENCE_EXACT, COST_SYSTEM_CALLS, found)) {
        put_amounts(delay, "makes", "system call", calls, theirs, &found->claim.text);
        buffer_printf(&found->claim.text, " (%s).", quoted(found->claim.example).text);
        found->part = unmodelled_part(delay);
        return true;
    }
    if (kernel_ns < MAJORITY * delay->ns ||
        !begin(delay, KIND_KERNEL, EVIDENCE_SAMPLED, COST_KERNEL_TIME, found))
        return false;
    buffer_printf(&found->claim.text, "%s spends %.0f%% of its time in the kernel from here.",
                  delay->view.me, 100 * mine_of(delay, COST_KERNEL_TIME));
    found->part = fmin(kernel_ns / delay->ns, 1);
    return true;
}

static enum stall slowest_level(const struct delay *delay)
{
    enum stall worst = STALL_L2;
    for (enum stall level = STALL_L3; level <= STALL_TLB; level++)
        if (excess_of(delay, COST_SAVED + level) > excess_of(delay, COST_SAVED + worst))
            worst = level;
    return worst;
}

/* A counter that saw the same events has the last word. */
static bool is_overruled(const struct delay *delay, enum stall stall)
{
    const struct counted_stall *counted = stall == STALL_BRANCHES ? &branch_misses : NULL;
    enum stall level = slowest_level(delay);
    if (stall == STALL_CACHES && level != STALL_TLB &&
        level - STALL_L2 >= delay->analysis->counted_level)
        counted = &cache_misses;
    return (counted && counter(delay, counted->unit) && !counter_supports(delay, counted)) ||
           topdown_overrules(delay->analysis, delay->side, stall, delay->ns);
}

/* The part of the modelled gap here that goes when the cause is free, if it shows in all the op. */
static double closure_of(const struct delay *delay, enum stall stall)
{
    double saved = excess_of(delay, COST_SAVED + stall);
    double gap = mine_of(delay, COST_CYCLES) - theirs_of(delay, COST_CYCLES);
    /* Code that only moved here from another function brought its stalls along. */
    if (saved <= 0 || whole_excess(delay, COST_SAVED + stall) < MAJORITY * saved ||
        is_overruled(delay, stall))
        return 0;
    /* What the model finds must also be a good part of what was measured here. */
    double cycles_in_ns = whole_excess(delay, COST_CYCLES) / delay->whole_ns;
    return saved / fmax(fmax(gap, saved), GOOD_PART * delay->ns * cycles_in_ns);
}

/*
 * Freeing chains also closes a part of other causes' gaps. So it must close most of this one,
 * unless the latencies on the critical path alone are longer by about the whole gap.
 */
static bool is_enough(const struct delay *delay, enum stall stall, double closure)
{
    double gap = mine_of(delay, COST_CYCLES) - theirs_of(delay, COST_CYCLES);
    return closure >= GOOD_PART &&
           (stall != STALL_CHAINS || delay->analysis->alone || closure >= CHAIN_CLOSURE ||
            excess_of(delay, COST_CHAIN_CYCLES) >= ALIKE * gap);
}

static void describe_details(const struct delay *delay, enum stall stall,
                             const struct instruction *at, struct buffer *text)
{
    if (stall == STALL_BRANCHES) {
        buffer_puts(text, " ");
        put_amounts(delay, "mispredicts", "branch", mine_of(delay, COST_BRANCH_MISSES),
                    theirs_of(delay, COST_BRANCH_MISSES), text);
        buffer_puts(text, ".");
    } else if (stall == STALL_FORWARDING && at->blocker) {
        struct source_place store = place_of(at->blocker);
        buffer_printf(text, " It waits for %s in ", quoted(at->blocker).text);
        put_short_name(store.function, text);
        buffer_puts(text, ".");
    } else if (stall == STALL_CACHES && at->stride &&
               cost_at(at, ALL_CLASSES, COST_CONFLICTS) >=
                   MAJORITY * cost_at(at, ALL_CLASSES, COST_MISSES + LEVEL_L1)) {
        buffer_printf(text, " Its stride of %s puts its lines in the same few cache sets.",
                      counted(fabs((double)at->stride), "byte").text);
    } else if (stall == STALL_CHAINS) {
        buffer_puts(text, " The listing marks the chain.");
    }
}

static bool finds_modelled(const struct delay *delay, struct stall_claim *found)
{
    const struct modelled_stall *best = NULL;
    double most = 0;
    for (size_t i = 0; delay->analysis->modelled && i < COUNT_OF(modelled_stalls); i++) {
        const struct modelled_stall *row = &modelled_stalls[i];
        double closure = closure_of(delay, row->stall);
        if (is_enough(delay, row->stall, closure) && closure > most &&
            !(best && row->stall == STALL_CHAINS)) {
            most = closure;
            best = row;
        }
    }
    if (!best || !begin(delay, best->kind, EVIDENCE_MODELLED, COST_SAVED + best->stall, found))
        return false;
    const struct instruction *at = found->claim.example;
    struct buffer *text = &found->claim.text;
    found->part = most;
    if (best->stall == STALL_CHAINS && at->loop && loop_repeats(at->loop, true))
        found->claim.place = place_of(at->loop->control);
    buffer_printf(text, "%s loses %s an op waiting for %s", delay->view.me,
                  counted(mine_of(delay, COST_SAVED + best->stall), "cycle").text, best->object);
    if (best->stall == STALL_CACHES)
        buffer_printf(text, " %s", sources[slowest_level(delay)]);
    buffer_printf(text, " (%s)", quoted(at).text);
    if (delay->view.them)
        buffer_printf(text, "; %s loses %s", delay->view.them,
                      or_none(round(theirs_of(delay, COST_SAVED + best->stall))).text);
    buffer_puts(text, ".");
    describe_details(delay, best->stall, at, text);
    topdown_confirm(delay->analysis, delay->side, best->stall, text);
    return true;
}

/* A counter speaks where the model is silent, but only of time that the work does not explain. */
static bool finds_counted_misses(const struct delay *delay, struct stall_claim *found)
{
    return !delay->analysis->alone && (finds_counted(delay, &cache_misses, found) ||
                                       finds_counted(delay, &branch_misses, found));
}

/* Without counts of each instruction, a PMU's total still shows the same code running more. */
static bool finds_counted_work(const struct delay *delay, struct stall_claim *found)
{
    const struct paired_unit *unit = counter(delay, "instructions/op");
    double work = unit ? unit->values[delay->side] / unit->values[!delay->side] : 1;
    if (delay->view.exact || !(work >= 1 + NOTICEABLE) || !is_same_code(&delay->view) ||
        !has_much_of_gap(delay) ||
        !begin(delay, KIND_MORE_WORK, EVIDENCE_SAMPLED, COST_TIME, found))
        return false;
    found->claim.place = main_place(delay->view.mine);
    found->claim.factor = work;
    buffer_printf(&found->claim.text,
                  "%s runs %.3g times the instructions of %s, in the same code.", delay->view.me,
                  work, delay->view.them);
    return true;
}

static uint64_t start_of(const struct part *part)
{
    return (part->loop_count ? part->loops[0]->first : heaviest_instruction(part))->address;
}

/* What remains when the hottest code and its counts are the same. */
static bool finds_layout(const struct delay *delay, struct stall_claim *found)
{
    const struct analysis *analysis = delay->analysis;
    const struct instruction *at = costliest(delay->view.mine, OWN_CLASSES, COST_TIME);
    /* Times that were measured at several offsets do not depend on one. */
    if (analysis->alone || !at || analysis->measured->offsets > 1 ||
        analysis->ns[delay->side] > MOST_LAYOUT_FACTOR * analysis->ns[!delay->side])
        return false;
    struct view view = view_of(analysis, match_of(at), delay->side);
    if (!is_same_code(&view) || likeness(view.mine->mix.weight, view.theirs->mix.weight) < EQUAL ||
        surplus_cost(&view, OWN_CLASSES, COST_TIME) < MAJORITY * delay->whole_ns)
        return false;
    uint64_t mine = start_of(view.mine), theirs = start_of(view.theirs);
    if (mine % LINE_BYTES == theirs % LINE_BYTES)
        return false;
    *found = (struct stall_claim){
        KIND_LAYOUT, EVIDENCE_SAMPLED, {.place = main_place(view.mine), .example = at}, 1};
    buffer_printf(&found->claim.text,
                  "Both sides run the same instructions here, but in %s they start %d bytes into a "
                  "cache line (0x%" PRIx64 "), and in %s %d (0x%" PRIx64 ").",
                  view.me, (int)(mine % LINE_BYTES), mine, view.them, (int)(theirs % LINE_BYTES),
                  theirs);
    return true;
}

bool find_stall(const struct analysis *analysis, const struct code_match *match, double work,
                struct stall_claim *found)
{
    static bool (*const finders[])(const struct delay *, struct stall_claim *) = {
        finds_false_sharing, finds_denormals,      finds_page_faults,  finds_kernel,
        finds_modelled,      finds_counted_misses, finds_counted_work, finds_layout,
    };
    int side = analysis->alone ? NEW : analysis->slower;
    struct delay delay = {analysis, match, view_of(analysis, match, side), side, .work = work};
    delay.ns = surplus_cost(&delay.view, analysis->classes, COST_TIME);
    delay.whole_ns = analysis->ns[side] - analysis->ns[!side];
    if (!analysis->timed || (!analysis->alone && analysis->time != TIME_CHANGED) || delay.ns <= 0 ||
        delay.whole_ns < LEAST_TIME_CHANGE * analysis->ns[side])
        return false;
    if (analysis->measured->moved)
        return finds_layout(&delay, found);
    for (size_t i = 0; i < COUNT_OF(finders); i++)
        if (finders[i](&delay, found))
            return true;
    return false;
}
