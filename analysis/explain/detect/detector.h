/* Detectors name what differs in the code of one match. They only look: the ledger has the figures.
 */
#pragma once

#include "analysis/code/ledger.h"
#include "analysis/code/thresholds.h"
#include "analysis/explain/detect/words.h"

/* A match as one side sees it. A detector asks whether that side has its property. */
struct view {
    const struct part *mine, *theirs;
    const char *me, *them;  /* "old" and "new", or the reverse */
    bool exact;             /* weights are executions, and not sizes of hot code */
    unsigned classes;       /* those that no other finding has taken */
    double my_ns, their_ns; /* of one whole op; both 0 unless samples can share them out */
    bool counts_vary; /* from run to run by as much as the sides differ, as when threads spin */
    bool is_slower;   /* this side, measurably, in the whole op */
};

struct claim {
    struct source_place place;
    double factor;                     /* 0 if the kind has none */
    double amount;                     /* the weight of the instructions that show the property */
    unsigned classes;                  /* the cells of the match that are its doing; 0 for all */
    const struct instruction *example; /* where the property shows; may be NULL */
    struct buffer text;
};

typedef bool detector(const struct view *view, struct claim *claim);

/* work.c */
detector finds_unoptimized, finds_more_work, finds_more_work_unrolled, finds_more_trips,
    finds_eliminated;
/* calls.c */
detector finds_library_call, finds_indirect_calls, finds_inlined;
/* unrolling.c */
detector finds_unrolled_fully, finds_unrolled_partly, finds_unrolled_and_folded;
/* vectors.c */
detector finds_vectorized;
/* branches.c */
detector finds_branchless, finds_checks, finds_blocking_checks;
/* instructions.c */
detector finds_atomics, finds_division, finds_spills;
/* changed.c: always holds. */
void describe_change(const struct view *view, struct claim *claim);

/* The instruction with most weight and then most time; NULL if the part has none. */
const struct instruction *heaviest_instruction(const struct part *part);
/* The one with most of a cost in those classes; NULL if none has any. */
const struct instruction *costliest(const struct part *part, unsigned classes, enum cost cost);
/* The place of the loop that does most of the work, or else of the heaviest instruction. */
struct source_place main_place(const struct part *part);

/* The same instructions, if maybe at other addresses, and however often each ran. */
bool is_same_code(const struct view *view);
bool is_same_function(const struct view *view);
/* Alike enough for the differences in single instructions to mean something. */
bool is_related(const struct view *view);
/* Related, and on as much data: not two algorithms. */
bool does_same_work(const struct view *view);
/* Whether all that runs on this side comes from lines that run on the other too. */
bool has_same_source(const struct view *view);

/* The instructions, with those of libraries; without counts, the size of the hot code. */
double work_of(const struct view *view, const struct part *part);
/* On the scale of a loop's `heat`. */
double heat_of_part(const struct view *view, const struct part *part);
double share_of(const struct mix *mix, enum trait trait);
/* How much more weight of a trait this side has; negative if it has less. */
double surplus(const struct view *view, enum trait trait);
/* The same for a cost in some classes. COST_TIME gives ns, or else a difference of shares. */
double surplus_cost(const struct view *view, unsigned classes, enum cost cost);
/* The hottest of the loops that the other side lacks, or NULL. */
const struct loop *unpaired_loop(const struct part *part);
/*
 * An instruction with a trait that the part has more of. The hottest may be one that the other has
 * too; source lines tell, if there are any.
 */
const struct instruction *extra_instruction(const struct part *part, const struct part *other,
                                            enum trait trait);

/* "4,096 divisions an op", or without counts "2 divisions in its hot code". */
struct number_text how_many(const struct view *view, double weight, const char *noun);
/* A number, or "none". */
struct number_text or_none(double weight);
