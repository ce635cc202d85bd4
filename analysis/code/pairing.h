/*
 * Divides the code of both sides into matches: pieces that do the same job. A match is a loop that
 * both sides have, or a function that both have, less such loops. What only one side has, a loop
 * or a function, belongs to the match around it. So a loop that was unrolled away meets its copies,
 * and a function meets the place where it was inlined. Code that is `in_library` is in no match.
 */
#pragma once

#include "analysis/code/mix.h"
#include "analysis/code/side.h"
#include "base/side.h"

/* One side of a match. */
struct part {
    struct instruction **code; /* by routine, and within one by address */
    size_t count;
    struct loop **loops; /* those that repeat, the one that runs most first */
    size_t loop_count;
    struct mix mix;
    struct costs cells[CLASS_COUNT]; /* see ledger.h */
};

struct code_match {
    struct part parts[SIDES];
    const struct code_match *enclosing; /* that of the function around it, which may be itself */
};

/* For what one side has with no caller that both have, and for code that could not be read. */
enum { REST_MATCH = 0 };

struct pairing {
    struct code_match **matches;
    size_t count;
};

/* The sides must have been weighed, with the same `exact`. */
void pairing_make(struct pairing *pairing, struct side sides[SIDES], bool exact);
/* Makes each function and each loop of one side a match, as its new side. */
void pairing_make_alone(struct pairing *pairing, struct side *side, bool exact);
void pairing_free(struct pairing *pairing);

struct code_match *pairing_add_match(struct pairing *pairing);
/* Adds the code of another match, which keeps it too. */
void match_absorb(struct code_match *match, const struct code_match *other);

/* Whether a loop of `inner` lies right within `outer`, on either side. */
bool match_encloses(const struct code_match *outer, const struct code_match *inner);
/* Of an instruction that is not in a library. */
const struct code_match *match_of(const struct instruction *instruction);

bool loop_repeats(const struct loop *loop, bool exact);
/* A step of pairing_make: gives one name to the functions of two stripped files that are alike. */
void pair_nameless(struct side sides[SIDES]);
/* A step of pairing_make. Loops pair within one `enclosing` match, or by function name. */
void pair_loops(struct pairing *pairing, struct side sides[SIDES], bool exact);
