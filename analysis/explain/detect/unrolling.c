/*
 * Unrolling: the operations that do a loop's work run as often as before, but from several times as
 * many places. That holds whatever became of the registers, the counter and the order.
 */
#include "analysis/explain/detect/detector.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { MAX_OPERATIONS = 64, LOOPS_TRIED = 4, SHIFTS_SHOWN = 3 };

/* For each operation of a rolled loop's body, how many times over the other side has it. */
struct ballot {
    struct vote {
        const char *operation;
        double copies, weight;
    } votes[MAX_OPERATIONS];
    size_t count;
};

struct copy_count {
    double copies;         /* 0 if the operations do not agree on two or more */
    size_t operations;     /* how many agree */
    const char *operation; /* one of them */
};

static int by_copies(const void *a, const void *b)
{
    return ORDER(((const struct vote *)a)->copies, ((const struct vote *)b)->copies);
}

/* The count that most of the body's operations agree on, to within a quarter. */
static struct copy_count count_votes(struct ballot *ballot)
{
    ARRAY_SORT(ballot->votes, ballot->count, by_copies);
    const struct vote *end = ballot->votes + ballot->count;
    struct copy_count best = {0};
    double total = 0, most = 0;
    for (const struct vote *vote = ballot->votes; vote < end; vote++) {
        double agreeing = 0, exactly = 0;
        size_t operations = 0;
        for (const struct vote *other = ballot->votes; other < end; other++) {
            bool agrees = likeness(vote->copies, other->copies) >= ALIKE;
            agreeing += agrees ? other->weight : 0;
            exactly += round(vote->copies) == round(other->copies) ? other->weight : 0;
            operations += agrees;
        }
        total += vote->weight;
        if (vote->copies >= LEAST_COPIES && agreeing + TRACE * exactly >= most) {
            most = agreeing + TRACE * exactly;
            best = (struct copy_count){round(vote->copies), operations, vote->operation};
        }
    }
    return most > (MAJORITY + TRACE) * total ? best : (struct copy_count){0};
}

/* The vote for an operation that does the loop's work on many of its trips; else NULL. */
static struct vote *open_vote(struct ballot *ballot, const struct operation_sum *sum, double trips)
{
    if (!sum->is_work || sum->weight < SLIGHT * trips || ballot->count == MAX_OPERATIONS)
        return NULL;
    struct vote *vote = &ballot->votes[ballot->count++];
    *vote = (struct vote){.operation = sum->operation, .weight = fmin(sum->weight, trips)};
    return vote;
}

static double trips_of(const struct view *view, const struct loop *loop)
{
    return view->exact ? loop->trips : 1;
}

static bool is_worth_trying(const struct view *view, const struct part *part, size_t index)
{
    return index < part->loop_count && index < LOOPS_TRIED &&
           part->loops[index]->heat >= SLIGHT * heat_of_part(view, part);
}

static void describe_rolled(const struct view *view, const struct loop *loop, struct buffer *text)
{
    if (view->exact)
        buffer_printf(text, "%s runs this loop %s an op", view->them,
                      counted(loop->trips, "time").text);
    else
        buffer_printf(text, "%s keeps the loop", view->them);
}

/* The branches that choose between two paths through the loop. */
static double forks_in(const struct loop *loop)
{
    double forks = 0;
    for (const struct instruction *at = loop->first; at < loop->last; at++) {
        const struct instruction *target = routine_at(at->routine, at->target);
        forks += at->loop == loop && has_trait(at, IS_BRANCH) && target &&
                 loop_contains(loop, target->loop) && loop_contains(loop, at[1].loop);
    }
    return forks;
}

static bool is_innermost(const struct loop *loop)
{
    for (const struct instruction *at = loop->first; at <= loop->last; at++)
        if (at->loop && at->loop->parent == loop)
            return false;
    return true;
}

/* Copies on different paths, of which a trip takes one, look like those in a row. Forks tell. */
static bool has_copies_in_a_row(const struct loop *rolled, const struct loop *unrolled,
                                double copies)
{
    bool has_other_partner = unrolled->match && !rolled->match;
    if (has_other_partner || !is_innermost(unrolled))
        return false;
    double forks = forks_in(unrolled);
    return forks == 0 || likeness(forks, copies * forks_in(rolled)) >= ALIKE;
}

static bool unrolls_partly(const struct view *view, const struct loop *rolled,
                           const struct loop *unrolled, struct claim *claim)
{
    struct mix body = {0}, copies = {0};
    mix_add_loop(&body, rolled, false);
    mix_add_loop(&copies, unrolled, false);
    double before = trips_of(view, rolled), after = trips_of(view, unrolled);
    struct ballot ballot = {0};
    for (const struct operation_sum *sum = body.sums; sum < body.sums + body.count; sum++) {
        struct vote *vote = open_vote(&ballot, sum, before);
        if (vote)
            vote->copies =
                (mix_sum(&copies, sum->operation)->weight / after) / (sum->weight / before);
    }
    struct copy_count agreed = count_votes(&ballot);
    double rolled_size = body.weight / before, unrolled_size = copies.weight / after;
    mix_free(&body);
    mix_free(&copies);

    /* A remainder loop may take over some of the trips. */
    double saved = before / after / fmax(agreed.copies, 1);
    /* Without counts one operation is thin evidence: a second load may be that of a bound. */
    bool thin = agreed.operations < 2 && (!rolled->match || surplus(view, IS_GUARD) > 0);
    bool fits =
        unrolled_size > rolled_size && unrolled_size <= (1 + SLIGHT) * agreed.copies * rolled_size;
    bool holds = view->exact
                     ? saved >= ALIKE && ALIKE * saved <= FAR_MORE
                     : !thin && fits && has_copies_in_a_row(rolled, unrolled, agreed.copies);
    if (agreed.copies == 0 || !holds)
        return false;
    claim->place = place_of(unrolled->control);
    claim->factor = agreed.copies;
    claim->amount = view->exact ? before - after : agreed.copies;
    describe_rolled(view, rolled, &claim->text);
    buffer_printf(&claim->text, ", at %s a trip; %s has %.0f copies of its body in a trip of %s",
                  counted(rolled_size, "instruction").text, view->me, agreed.copies,
                  counted(unrolled_size, "instruction").text);
    if (view->exact)
        buffer_printf(&claim->text, ", and makes %s", counted(after, "trip").text);
    buffer_puts(&claim->text, ".");
    return true;
}

bool finds_unrolled_partly(const struct view *view, struct claim *claim)
{
    for (size_t i = 0; is_worth_trying(view, view->theirs, i); i++)
        for (size_t j = 0; is_worth_trying(view, view->mine, j); j++)
            if (unrolls_partly(view, view->theirs->loops[i], view->mine->loops[j], claim))
                return true;
    return false;
}

/* Whether one of the loop's instructions adds or subtracts just this. */
static bool steps_by(const struct part *part, double step)
{
    for (size_t i = 0; i < part->count; i++) {
        const struct instruction *at = part->code[i];
        if (at->loop == part->loops[0] && strcmp(at->operation, ADD_CONSTANT) == 0 &&
            fmax(fabs((double)at->constant), 1) == step)
            return true;
    }
    return false;
}

/* Copies of pure arithmetic can fold into one, as x*a*a does. Only the counter's step shows them.
 */
bool finds_unrolled_and_folded(const struct view *view, struct claim *claim)
{
    const struct part *mine = view->mine, *theirs = view->theirs;
    if (!view->exact || !mine->loop_count || !theirs->loop_count || !is_same_function(view) ||
        theirs->mix.traits[IS_LOAD] + theirs->mix.traits[IS_STORE] > 0)
        return false;
    double before = theirs->loops[0]->trips, after = mine->loops[0]->trips;
    double copies = round(before / after);
    if (copies < 2 || !steps_by(theirs, 1) || steps_by(mine, 1) || !steps_by(mine, copies))
        return false;
    claim->place = place_of(mine->loops[0]->control);
    claim->factor = copies;
    claim->amount = theirs->mix.weight - mine->mix.weight;
    describe_rolled(view, theirs->loops[0], &claim->text);
    buffer_printf(&claim->text,
                  "; %s counts in steps of %.0f, with as many copies of the body folded "
                  "into one, and makes %s.",
                  view->me, copies, counted(after, "trip").text);
    return mine->mix.traits[IS_VECTOR] == 0 &&
           mine->mix.weight / after < LEAST_COPIES * theirs->mix.weight / before;
}

/* A rolled loop, the code around it, and the other side's code that may hold both. */
struct surroundings {
    const struct loop *rolled;
    struct mix body, around, copies;
};

static struct copy_count vote_on_copies(const struct view *view, const struct surroundings *code,
                                        bool live_only)
{
    struct ballot ballot = {0};
    for (size_t i = 0; i < code->body.count; i++) {
        const struct operation_sum *sum = &code->body.sums[i];
        const struct operation_sum *around = mix_sum(&code->around, sum->operation);
        const struct operation_sum *copies = mix_sum(&code->copies, sum->operation);
        struct vote *vote = open_vote(&ballot, sum, trips_of(view, code->rolled));
        if (!vote ||
            (view->exact && likeness(copies->weight - around->weight, sum->weight) < MAJORITY))
            continue;
        if (live_only)
            vote->copies = ((double)copies->live_sites - around->live_sites) / sum->live_sites;
        else
            vote->copies = ((double)copies->sites - around->sites) / sum->sites;
    }
    return count_votes(&ballot);
}

/* Whether the copies run in a row, once for each time that the rolled loop was entered. */
static bool stands_in_no_loop(const struct view *view, const struct loop *rolled,
                              const struct instruction *copy)
{
    if (rolled->match)
        return false;
    if (!view->exact)
        return !copy->loop || copy->loop->depth < rolled->depth;
    double entries = fmax(rolled->entries, rolled->parent ? rolled->parent->trips : 0);
    return copy->count <= CLEARLY_MORE * entries;
}

/* Go guards a shift, since it defines those of 64 and more: cmp $0x40; sbb; and. */
static bool guards_its_shift(const struct loop *loop)
{
    const struct routine *routine = loop->header->routine;
    for (size_t i = 0; i < routine->count; i++) {
        const struct instruction *at = &routine->code[i];
        if (at->loop != loop || !has_trait(at, IS_COMPARE) ||
            (at->constant != 64 && at->constant != 32))
            continue;
        for (size_t j = i + 1; j < routine->count && !routine->code[j].starts_block; j++)
            if (has_trait(&routine->code[j], IS_SELECT))
                return true;
    }
    return false;
}

static void list_constant_shifts(const struct part *part, const char *operation,
                                 struct buffer *text)
{
    uint64_t amounts = 0;
    for (size_t i = 0; i < part->count; i++)
        if (strcmp(part->code[i]->operation, operation) == 0 &&
            (part->code[i]->loop || part->code[i]->weight > 0))
            amounts |= UINT64_C(1) << (part->code[i]->constant & 63);
    int shown = 0;
    for (int amount = 1; amount < 64; amount++)
        if (amounts >> amount & 1 && shown++ < SHIFTS_SHOWN)
            buffer_printf(text, "%s%s $%d", shown == 1 ? " (" : ",", shown == 1 ? operation : "",
                          amount);
    buffer_puts(text, shown > SHIFTS_SHOWN ? ", ...)" : shown ? ")" : "");
}

static void describe_copies(const struct view *view, const struct surroundings *code, double live,
                            struct buffer *text)
{
    const struct instruction *shift = code->body.heaviest[IS_VARIABLE_SHIFT];
    if (code->copies.traits[IS_VARIABLE_SHIFT] > code->around.traits[IS_VARIABLE_SHIFT])
        shift = NULL;
    describe_rolled(view, code->rolled, text);
    if (shift)
        buffer_printf(text, " and shifts by a register (%s)%s", quoted(shift).text,
                      guards_its_shift(code->rolled) ? ", with a guard against a shift too large"
                                                     : "");
    double copies = fmax(vote_on_copies(view, code, false).copies, live);
    buffer_printf(text, "; %s has %.0f copies of its body", view->me, copies);
    if (view->exact && live < copies)
        buffer_printf(text, ", of which %.0f run,", live);
    if (shift) {
        buffer_puts(text, " with constant shifts");
        list_constant_shifts(view->mine, shift->operation, text);
    }
    buffer_puts(text, " and no counter.");
}

/* The loop's own line left no instruction, but it lies as far above its body as it did. */
static struct source_place place_of_lost_loop(const struct part *part, const struct loop *rolled,
                                              const struct instruction *original,
                                              const struct instruction *copy)
{
    struct source_place loop = place_of(rolled->control), body = place_of(original);
    struct source_place place = place_of(copy);
    bool same_source = strcmp(body.function, place.function) == 0;
    for (size_t i = 0; i < part->count; i++) {
        struct source_place other = place_of(part->code[i]);
        if (strcmp(part->code[i]->operation, original->operation) == 0 &&
            strcmp(other.function, place.function) == 0 &&
            other.line - other.start_line == body.line - body.start_line) {
            same_source = true;
            place = other;
        }
    }
    if (same_source && strcmp(loop.function, body.function) == 0 && loop.line &&
        place.line > body.line - loop.line)
        place.line -= body.line - loop.line;
    return place;
}

static bool unrolls_fully(const struct view *view, const struct surroundings *code,
                          struct claim *claim)
{
    struct copy_count agreed = vote_on_copies(view, code, true);
    if (agreed.copies == 0 || (agreed.operations < 2 && !(view->exact && is_related(view))))
        return false;
    /* Without counts, two compilers' versions of much code around a loop differ by more than it. */
    if (!view->exact && code->around.weight > agreed.copies * code->body.weight)
        return false;
    const struct instruction *copy = mix_sum(&code->copies, agreed.operation)->heaviest;
    if (!stands_in_no_loop(view, code->rolled, copy))
        return false;
    claim->place = place_of_lost_loop(view->mine, code->rolled,
                                      mix_sum(&code->body, agreed.operation)->heaviest, copy);
    claim->amount = view->exact ? code->rolled->trips : agreed.copies;
    describe_copies(view, code, agreed.copies, &claim->text);
    return true;
}

bool finds_unrolled_fully(const struct view *view, struct claim *claim)
{
    const struct part *mine = view->mine, *theirs = view->theirs;
    const struct instruction *heaviest = heaviest_instruction(mine);
    bool found = false;
    for (size_t i = 0; heaviest && !found && is_worth_trying(view, theirs, i); i++) {
        struct surroundings code = {.rolled = theirs->loops[i]};
        mix_add_loop(&code.body, code.rolled, false);
        for (size_t j = 0; j < theirs->count; j++)
            if (theirs->code[j]->routine == code.rolled->header->routine &&
                theirs->code[j]->loop != code.rolled)
                mix_add(&code.around, theirs->code[j]);
        for (size_t j = 0; j < mine->count; j++)
            if (mine->code[j]->routine == heaviest->routine)
                mix_add(&code.copies, mine->code[j]);
        found = unrolls_fully(view, &code, claim);
        mix_free(&code.body);
        mix_free(&code.around);
        mix_free(&code.copies);
    }
    return found;
}
