/* What follows from a side's counts and samples, once they are in. */
#include "analysis/code/side.h"

#include "analysis/code/names.h"
#include "base/memory.h"

#include <string.h>

/* Shares of a side. Looking up source lines is slow, and colder code explains nothing. */
#define WORTH_SOURCE 0.002
#define WORTH_A_NOTE 0.2
#define WARM 0.005

enum { MAX_CALLERS = 32 };

static void choose_main_call(struct routine *routine)
{
    for (struct call *call = routine->calls; call < routine->calls + routine->call_count; call++) {
        const struct call *best = routine->main_call;
        if (!best || call->count > best->count ||
            (call->count == best->count && call->time_share > best->time_share))
            routine->main_call = call;
    }
}

/* The name at the call counts too, since a stripped libc has none for what the call reaches. */
static bool lies_under(const struct routine *routine, bool (*is_named)(const char *))
{
    for (int i = 0; i < MAX_CALLERS && !is_named(routine->name); i++) {
        if (!routine->main_call)
            return false;
        const struct instruction *from = routine->main_call->from;
        if (from->callee && is_named(from->callee))
            return true;
        routine = from->routine;
    }
    return is_named(routine->name);
}

static double share_of(const struct side *side, const struct routine *routine)
{
    double counted = side->instructions > 0 ? routine->instructions / side->instructions : 0;
    return counted > routine->time_share ? counted : routine->time_share;
}

/* Those that call hot code are needed too, since findings point at calls. */
static void read_sources(struct side *side)
{
    for (size_t i = 0; i < side->count; i++) {
        struct routine *routine = side->routines[i];
        if (share_of(side, routine) < WORTH_SOURCE)
            continue;
        for (int up = 0; routine && up < MAX_CALLERS && !routine->has_read_source; up++) {
            if (routine->object && !routine->in_allocator && !routine->in_memory_function &&
                !is_in_c_library(routine))
                routine_read_source(routine);
            routine = routine->main_call ? routine->main_call->from->routine : NULL;
        }
    }
}

static void note_missing_lines(struct side *side, const struct routine *routine)
{
    if (!routine->has_read_source || routine->entry->frame_count ||
        share_of(side, routine) < WORTH_A_NOTE)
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
            at->seen_calling = has_trait(at, IS_CALL) && at->count >= 0.5;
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
    for (size_t i = 0; i < side->count; i++) {
        struct routine *routine = side->routines[i];
        routine->in_allocator = lies_under(routine, is_allocator);
        routine->in_memory_function = lies_under(routine, is_memory_function);
        for (struct call *call = routine->calls; call < routine->calls + routine->call_count;
             call++)
            if (!call->from->callee && !routine_at(call->from->routine, call->from->target) &&
                (has_trait(call->from, IS_CALL) || has_trait(call->from, IS_JUMP)))
                call->from->callee = xstrdup(routine->name);
    }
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
            at[1].time_share > 0.5 * at[1].block_share)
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
        at->weight = at->seen_calling || (share >= WARM && !at->doomed);
        if (has_trait(at, IS_GUARD))
            add_trait(at, IS_ONE_WAY);
    }
}

void side_weigh(struct side *side, bool exact)
{
    for (size_t i = 0; i < side->count; i++)
        (exact ? weigh_by_counts : weigh_by_samples)(side->routines[i]);
}

void side_free(struct side *side)
{
    for (size_t i = 0; i < side->count; i++)
        routine_free(side->routines[i]);
    free(side->routines);
    free(side->sites);
    strings_free(&side->notes);
}
