/* What follows from a side's counts and samples, once they are in. */
#include "analysis/code/side.h"

#include "analysis/code/names.h"
#include "analysis/code/thresholds.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

/* Looking up source lines is slow, so only the hottest code gets them. */
enum { MAX_CALLERS = 32, MAX_INSTRUCTIONS_WITH_SOURCE = 60000 };

static void choose_main_call(struct routine *routine)
{
    for (struct call *call = routine->calls; call < routine->calls + routine->call_count; call++) {
        const struct call *best = routine->main_call;
        if (!best || call->count > best->count ||
            (call->count == best->count && call->time_share > best->time_share))
            routine->main_call = call;
    }
}

static bool is_stub(const struct routine *routine)
{
    const struct instruction *first = routine->entry + has_trait(routine->entry, IS_NOP);
    return first < routine->code + routine->count && has_trait(first, IS_JUMP) && first->slot &&
           (first->callee || routine->is_nameless || *routine->name == '*');
}

/* What an allocator or a throw calls is part of it, though it may be in the program's own file. */
static void classify(struct routine *routine)
{
    const struct routine *above = routine;
    for (int i = 0; above && i < MAX_CALLERS && routine->class == CLASS_LIBRARY; i++) {
        routine->class = class_of_function(above->name);
        above = above->main_call ? above->main_call->from->routine : NULL;
    }
    routine->is_foreign = routine->class != CLASS_LIBRARY || is_stub(routine) ||
                          is_run_time_function(routine->name) ||
                          (routine->object && is_run_time_library(object_path(routine->object)));
    /* A memcpy that realloc calls most is still no allocator for its other callers. */
    routine->class = class_of_function(routine->name);
}

/* A stripped libc has no name for the memcpy that it picks, but the call has one. */
static void name_by_calls(struct routine *routine)
{
    const struct instruction *main = routine->main_call ? routine->main_call->from : NULL;
    if (routine->is_nameless && main && main->slot && main->callee && *main->callee != '*') {
        routine_rename(routine, main->callee);
        routine->is_nameless = false;
    }
    for (struct call *call = routine->calls; call < routine->calls + routine->call_count; call++) {
        struct instruction *from = call->from;
        if (from->callee || routine_at(from->routine, from->target) ||
            !(has_trait(from, IS_CALL) || has_trait(from, IS_JUMP)))
            continue;
        from->callee = xstrdup(routine->name);
        if (!from->target)
            add_trait(from, IS_INDIRECT);
    }
}

static double share_of(const struct side *side, const struct routine *routine)
{
    return fmax(side->instructions > 0 ? routine->instructions / side->instructions : 0,
                routine->time_share);
}

static int hottest_first(const void *a, const void *b, void *side)
{
    return ORDER(share_of(side, *(struct routine *const *)b),
                 share_of(side, *(struct routine *const *)a));
}

/* Those that call hot code are needed too, since findings point at calls. */
static void read_sources(struct side *side)
{
    size_t read = 0;
    if (side->count)
        qsort_r(side->routines, side->count, sizeof *side->routines, hottest_first, side);
    for (size_t i = 0; i < side->count && read < MAX_INSTRUCTIONS_WITH_SOURCE; i++) {
        struct routine *routine = side->routines[i];
        for (int up = 0; routine && up < MAX_CALLERS && !routine->has_read_source; up++) {
            if (routine->object && !routine->is_foreign) {
                routine_read_source(routine);
                read += routine->count;
            }
            routine = routine->main_call ? routine->main_call->from->routine : NULL;
        }
    }
}

static void note_missing_lines(struct side *side, const struct routine *routine)
{
    if (!routine->has_read_source || routine->entry->frame_count ||
        share_of(side, routine) < SLIGHT)
        return;
    char *note = xprintf("%s has no debug information, so its code is compared by symbol; -g would "
                         "add source lines and inlined functions, and leave the code as it is",
                         basename(object_path(routine->object)));
    strings_add_once(&side->notes, note);
    free(note);
}

static void add_up(const struct side *side, struct routine *routine)
{
    for (struct instruction *at = routine->code; at < routine->code + routine->count; at++) {
        /* So that counts alone can be held against the other side's samples. */
        if (!side->sampled && side->counted) {
            at->time_share = at->count / side->instructions;
            at->seen_calling = has_trait(at, IS_CALL) && at->count >= MAJORITY;
        }
        routine->instructions += at->count;
        routine->time_share += at->time_share;
    }
}

void side_finish(struct side *side)
{
    for (size_t i = 0; i < side->count; i++) {
        add_up(side, side->routines[i]);
        choose_main_call(side->routines[i]);
    }
    for (size_t i = 0; i < side->count; i++)
        name_by_calls(side->routines[i]);
    for (size_t i = 0; i < side->count; i++)
        classify(side->routines[i]);
    read_sources(side);
    for (size_t i = 0; i < side->count; i++) {
        routine_find_loops(side->routines[i]);
        note_missing_lines(side, side->routines[i]);
    }
}

static void weigh_by_counts(struct routine *routine)
{
    for (struct instruction *at = routine->code; at < routine->code + routine->count; at++) {
        at->weight = at->count;
        if (at->loop)
            at->loop->heat += at->count;
        if (has_trait(at, IS_BRANCH) && (at->taken == 0 || at->taken >= at->count))
            add_trait(at, IS_ONE_WAY);
    }
}

static void sum_up_blocks(struct routine *routine)
{
    for (size_t first = 0, end; first < routine->count; first = end) {
        double share = routine->code[first].time_share;
        for (end = first + 1; end < routine->count && !routine->code[end].starts_block; end++)
            share += routine->code[end].time_share;
        for (size_t i = first; i < end; i++)
            routine->code[i].block_share = share;
    }
    /* The samples of a division land just after it, even if that is in another block. */
    for (struct instruction *at = routine->code; at + 1 < routine->code + routine->count; at++)
        if (has_trait(at, IS_DIVIDE) && at[1].starts_block &&
            at[1].time_share > MAJORITY * at[1].block_share)
            at->block_share += at[1].time_share;
}

static void weigh_by_samples(struct routine *routine)
{
    sum_up_blocks(routine);
    double outside_loops = routine->time_share;
    for (size_t i = 0; i < routine->loop_count; i++) {
        routine->loops[i]->heat = routine->loops[i]->time_share;
        outside_loops -= routine->loops[i]->time_share;
    }
    for (struct instruction *at = routine->code; at < routine->code + routine->count; at++) {
        double share = at->loop ? at->loop->time_share : outside_loops;
        /* The code around a hot loop would weigh as much as the loop, for a sample or two. */
        if (!at->loop && share < SLIGHT * routine->time_share)
            share = 0;
        at->weight = at->seen_calling || (share >= WARM && !at->doomed);
        if (has_trait(at, IS_GUARD))
            add_trait(at, IS_ONE_WAY);
    }
}

/* A canary goes to the frame and back, and the register that held it is cleared. */
static void mark_canary(struct routine *routine, size_t index)
{
    for (size_t i = index ? index - 1 : 0; i < routine->count && i <= index + 2; i++) {
        struct instruction *at = &routine->code[i];
        if (i == index || (at->reads | at->writes) & routine->code[index].writes)
            add_trait(at, IS_FOR_CHECK);
    }
}

static void mark_checks(struct routine *routine)
{
    for (size_t i = 0; i < routine->count; i++) {
        struct instruction *at = &routine->code[i];
        if (has_trait(at, IS_CANARY))
            mark_canary(routine, i);
        if (i + 1 < routine->count && has_trait(at, IS_COMPARE) && has_trait(at + 1, IS_ONE_WAY))
            add_trait(at, IS_FOR_CHECK);
    }
}

void side_weigh(struct side *side, bool exact)
{
    for (size_t i = 0; i < side->count; i++) {
        (exact ? weigh_by_counts : weigh_by_samples)(side->routines[i]);
        mark_checks(side->routines[i]);
    }
}

void side_free(struct side *side)
{
    for (size_t i = 0; i < side->count; i++)
        routine_free(side->routines[i]);
    for (size_t i = 0; i < side->stack_count; i++)
        free(side->stacks[i].frames);
    free(side->stacks);
    free(side->shared.variables[0]);
    free(side->shared.variables[1]);
    free(side->routines);
    free(side->sites);
    strings_free(&side->notes);
}
