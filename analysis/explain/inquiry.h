/* The facts about one benchmark, and the findings while they are gathered. */
#pragma once

#include "analysis/explain/report.h"
#include "analysis/explain/rule.h"

enum kind {
    KIND_UNROLLED,
    KIND_VECTORIZED,
    KIND_INLINED,
    KIND_BRANCHLESS,
    KIND_DIVISION,
    KIND_LIBRARY_CALL,
    KIND_CHECKS,
    KIND_SPILLS,
    KIND_UNOPTIMIZED,
    KIND_ELIMINATED,
    KIND_MORE_WORK,
    KIND_ALLOCATIONS,
    KIND_BRANCH_MISSES,
    KIND_CACHE_MISSES,
    KIND_PAGE_FAULTS,
    KIND_KERNEL,
    KIND_LAYOUT,
    KIND_CHANGED,
};

#define KIND_BIT(kind) (1U << (kind))
/* Those that come of what a compiler made of the source: all up to KIND_ELIMINATED. */
#define COMPILERS_KINDS (KIND_BIT(KIND_MORE_WORK) - 1)
/* Those that are about single instructions, and not the shape of the code. */
#define DETAILS (KIND_BIT(KIND_BRANCHLESS) | KIND_BIT(KIND_CHECKS) | KIND_BIT(KIND_SPILLS))

/* What turns new less old into this side less the other. */
static inline double sign_of(int side)
{
    return side == NEW ? 1 : -1;
}

struct draft_finding {
    enum kind kind;
    int side;
    enum evidence evidence;
    struct claim claim;
    const struct code_match *match; /* whose code shows it; may be NULL */
    unsigned causes;                /* the kinds that are its symptoms, if the match has them too */
    double instructions, ns;        /* new less old, in one op; 0 if not measured */
    double size;                    /* the share of the work that it is about, from 0 to 1 */
    double rank;
};

struct inquiry {
    const struct comparison *measured;
    struct side sides[SIDES];
    struct pairing pairing;
    struct pairing unnamed; /* copies of the matches that no rule names, joined by function */
    bool exact;
    bool timed;        /* `ns` is known, and samples say where it is spent */
    bool time_changed; /* by more than noise */
    double ns[SIDES];  /* of one op; 0 if not known */
    struct draft_finding *drafts;
    size_t draft_count;
};

/* Given `measured` and the sides, fills in the rest, with the drafts in their final order. */
void inquiry_run(struct inquiry *inquiry);
void inquiry_free(struct inquiry *inquiry);

struct view inquiry_view(const struct inquiry *inquiry, const struct code_match *match, int side);
/* Takes over the claim. The address holds until the next draft is added. */
struct draft_finding *inquiry_add(struct inquiry *inquiry, enum kind kind, int side,
                                  const struct code_match *match, struct claim claim);

/* New less old, in one op; 0 if not measured. */
double instruction_change(const struct inquiry *inquiry, const struct code_match *match);
double time_change(const struct inquiry *inquiry, const struct code_match *match);
/* New less old, in executions or else in the size of hot code. */
double weight_change(const struct code_match *match);
/* The share of the instructions or of the time that the match has, on the side where it is larger.
 */
double match_share(const struct inquiry *inquiry, const struct code_match *match);
/* A change as a share of the larger side's instructions. */
double instruction_share(const struct inquiry *inquiry, double instructions);

/* The steps, in this order. */
void judge_code(struct inquiry *inquiry);
void judge_stalls(struct inquiry *inquiry);
void rank_drafts(struct inquiry *inquiry);

/* For judge_code. Returns whether one side allocates more. */
bool judge_allocations(struct inquiry *inquiry, const struct code_match *allocator);

/* For judge_code. Returns whether a rule's claim about this side must be dropped. */
bool is_vetoed(const struct inquiry *inquiry, const struct code_match *match, int side,
               enum kind kind, const struct claim *claim);

/* Fills a zeroed listing with the hot code of a match. */
void listing_make(struct listing *listing, const struct inquiry *inquiry,
                  const struct code_match *match);
