/* The rules that name what differs in one match, and what they share. */
#pragma once

#include "analysis/code/pairing.h"
#include "analysis/explain/words.h"

/* A match as one side sees it. A rule asks whether that side has its property. */
struct view {
    const struct part *mine, *theirs;
    const char *me, *them;  /* "old" and "new", or the reverse */
    bool exact;             /* weights are executions, and not sizes of hot code */
    double my_ns, their_ns; /* spent in the match in one op; both 0 if that is not known */
};

struct claim {
    struct source_place place;
    double factor; /* 0 if the kind has none */
    /* How much weight, in plain instructions, the property adds or saves. */
    double amount;
    /* How much of the weight it may have moved or reshaped besides; 0 if none. */
    double reach;
    /* Of a cost, the most instructions that it can add; 0 for other properties. */
    double most;
    const struct instruction *example; /* where the property shows; may be NULL */
    struct buffer text;
};

typedef bool rule_test(const struct view *view, struct claim *claim);

/* work_rules.c */
rule_test finds_more_work, finds_unoptimized, finds_inlined, finds_library_call, finds_eliminated;
/* unroll_rules.c */
rule_test finds_unrolled_fully, finds_unrolled_partly, finds_unrolled_and_folded,
    finds_more_work_unrolled;
/* vector_rules.c */
rule_test finds_vectorized;
/* branch_rules.c */
rule_test finds_branchless, finds_checks, finds_blocking_checks;
/* mix_rules.c */
rule_test finds_division, finds_spills;
/* changed.c: always holds. */
void describe_change(const struct view *view, struct claim *claim);

/* The instruction with most weight and then most time; NULL if the part has none. */
const struct instruction *heaviest_instruction(const struct part *part);
/* The place of the loop that does most of the work, or else of that instruction. */
struct source_place main_place(const struct part *part);

/* The same instructions ran, if maybe from other addresses or more often. */
bool is_same_code(const struct view *view);
bool is_same_function(const struct view *view);
/* Alike enough for the differences in single instructions to mean something. */
bool is_related(const struct view *view);

/* On the scale of a loop's `heat`. */
double heat_of_part(const struct view *view, const struct part *part);
double weight_in_memory_functions(const struct part *part);
double share_of(const struct mix *mix, enum trait trait);
/* How much more weight of a trait this side has; negative if it has less. */
double surplus(const struct view *view, enum trait trait);
/*
 * An instruction with a trait that the part has more of. The hottest may be one that the other has
 * too; source lines tell, if there are any.
 */
const struct instruction *extra_instruction(const struct part *part, const struct part *other,
                                            enum trait trait);

/* "4,096 divisions an op", or without counts "2 divisions in its hot code". */
struct number_text how_many(const struct view *view, double weight, const char *noun);
