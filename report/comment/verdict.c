/* Ranks changes, and words the first lines of a comment. */
#include "report/comment/verdict.h"

#include "base/memory.h"
#include "report/gate_report.h"

#include <math.h>
#include <sys/param.h>

enum { LEADING_REASONS = 10 };

struct rank rank_unit(const struct gate *gate, const struct gate_change *change)
{
    char *tidy = unit_tidy(change->unit, NULL);
    const struct gate_ruling *ruling = gate_ruling(gate, change->benchmark, tidy);
    struct rank rank = {STANDS_UNCHANGED, ruling && ruling->failed, strcmp(tidy, "sec/op") == 0,
                        .size = gate_change_size(change)};
    free(tidy);
    bool rose = change->new > change->old;
    if (change->significant && change->old != change->new)
        rank.standing = change->better == BETTER_UNKNOWN            ? STANDS_CHANGED
                        : rose == (change->better == BETTER_HIGHER) ? STANDS_BETTER
                                                                    : STANDS_WORSE;
    if (ruling && rank.standing > STANDS_UNDECIDED)
        rank.standing = ruling->failed && ruling->size > 0 ? STANDS_WORSE : STANDS_UNDECIDED;
    rank.undecided = ruling && !ruling->failed;
    return rank;
}

int rank_order(const void *a, const void *b)
{
    const struct rank *x = a, *y = b;
    int orders[] = {ORDER(x->standing, y->standing), ORDER(y->fails_gate, x->fails_gate),
                    ORDER(y->of_time, x->of_time), ORDER(y->size, x->size),
                    ORDER(x->index, y->index)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

const char *rank_remark(struct rank rank)
{
    return rank.fails_gate ? "fails the gate" : rank.undecided ? "undecided" : NULL;
}

/* The failures, or else the doubts, the largest change first. The texts are borrowed. */
static struct strings sorted_reasons(const struct gate *gate)
{
    bool failed = gate->failures.count;
    const struct strings *reasons = failed ? &gate->failures : &gate->doubts;
    struct rank *ranks = xcalloc(reasons->count + 1, sizeof *ranks);
    struct strings sorted = {xcalloc(reasons->count + 1, sizeof(char *)), reasons->count};
    for (size_t i = 0; i < reasons->count; i++)
        ranks[i].index = i;
    for (const struct gate_ruling *ruling = hash_first(&gate->rulings); ruling;
         ruling = hash_next(ruling))
        if (ruling->failed == failed)
            ranks[ruling->reason].size = ruling->size;
    ARRAY_SORT(ranks, reasons->count, rank_order);
    for (size_t i = 0; i < reasons->count; i++)
        sorted.items[i] = reasons->items[ranks[i].index];
    free(ranks);
    return sorted;
}

void comment_add_gate(struct comment *comment, const struct gate *gate)
{
    struct strings reasons = sorted_reasons(gate);
    char *more = reasons.count > LEADING_REASONS + 1
                     ? xprintf("and %zu more, below", reasons.count - LEADING_REASONS)
                     : NULL;
    if (more) {
        reasons.items[LEADING_REASONS] = more;
        reasons.count = LEADING_REASONS + 1;
    }
    gate_describe_with(gate, &reasons, comment_add(comment, "the verdict"));
    free(more);
    free(reasons.items);
}

void comment_add_reasons(struct comment *comment, const struct gate *gate)
{
    struct strings reasons = sorted_reasons(gate);
    if (reasons.count > LEADING_REASONS + 1) {
        struct strings rest = {reasons.items + LEADING_REASONS, reasons.count - LEADING_REASONS};
        document_list(
            comment_fold(comment, "the gate's reasons", "%zu more %s", rest.count,
                         gate->failures.count ? "failures of the gate" : "undecided results"),
            NULL, &rest);
    }
    free(reasons.items);
}

void comment_add_tally(struct comment *comment, const size_t counts[STANDS_UNCHANGED + 1],
                       const char *noun, char *const labels[SIDES])
{
    static const char *const words[] = {"failed", "worse", "changed",     "undecided",
                                        "better", "moved", "not compared"};
    struct buffer strong = {0}, text = {0};
    size_t total = 0;
    for (size_t i = 0; i <= STANDS_UNCHANGED; i++) {
        if (counts[i] && i < STANDS_UNCHANGED)
            buffer_printf(&strong, "%s%zu %s", total ? ", " : "", counts[i], words[i]);
        total += counts[i];
    }
    buffer_printf(&text, " %s %zu %s%s.", strong.size ? "of" : "in", total, noun,
                  total == 1 ? "" : "s");
    struct paragraph paragraph = {strong.size ? strong.data
                                  : total     ? "No change found"
                                              : "No results",
                                  .text = total ? text.data : "."};
    for (int side = OLD; labels && side < SIDES; side++) {
        strings_add(&paragraph.terms, side_name(side));
        strings_add(&paragraph.items, labels[side]);
    }
    document_paragraph(comment_add(comment, "the summary"), &paragraph);
    strings_free(&paragraph.terms);
    strings_free(&paragraph.items);
    buffer_free(&strong);
    buffer_free(&text);
}
