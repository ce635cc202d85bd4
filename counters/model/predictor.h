/* One core's branch predictor: TAGE for directions, its like for targets, and a return stack. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HISTORY_RING = 256, RETURN_STACK = 32, PLAIN_BRANCHES = 1 << 14 };
enum { DIRECTION_TABLES = 6, DIRECTION_BITS = 11, TARGET_TABLES = 4, TARGET_BITS = 10 };

/* As on real CPUs, a branch stays out of the tables until it has gone both ways. */
enum branch_bias { NEVER_TAKEN, ALWAYS_TAKEN, FIRST_COUNTER };

/*
 * Starts zeroed. Branches and targets are known by keys, which must be well-mixed hashes. Keys that
 * do not depend on addresses give counts that do not either.
 */
struct predictor {
    /* The history is the taken branches: a rolling hash, and its values after the last few. */
    uint64_t path, paths[HISTORY_RING];
    uint8_t newest;

    uint8_t bias[PLAIN_BRANCHES]; /* an enum branch_bias, or FIRST_COUNTER plus 0 to 3 */
    struct direction_entry {
        uint16_t tag;
        int8_t counter; /* -4 to 3; taken from 0 */
        uint8_t useful;
    } directions[DIRECTION_TABLES][1 << DIRECTION_BITS];
    int8_t trust_in_new; /* whether new entries have done better than those that they replace */

    struct target_entry {
        uint32_t target;
        uint16_t tag;
        uint8_t confidence;
    } targets[TARGET_TABLES][1 << TARGET_BITS];

    uint64_t returns[RETURN_STACK];
    uint8_t depth;
    uint64_t seed;
};

#define PATH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

/* Adds a taken branch of any kind to the history. */
static inline void predictor_taken(struct predictor *predictor, uint64_t key)
{
    predictor->path = predictor->path * PATH_FACTOR + key;
    predictor->paths[++predictor->newest] = predictor->path;
}

bool predictor_look_up(struct predictor *predictor, uint64_t key, bool taken);

/* Each of these learns from the outcome, and returns whether it was mispredicted. */
static inline bool predictor_branch(struct predictor *predictor, uint64_t key, bool taken)
{
    bool missed = predictor->bias[key % PLAIN_BRANCHES] != (taken ? ALWAYS_TAKEN : NEVER_TAKEN) &&
                  predictor_look_up(predictor, key, taken);
    if (taken)
        predictor_taken(predictor, key);
    return missed;
}

bool predictor_indirect(struct predictor *predictor, uint64_t key, uint64_t target_key);

static inline bool predictor_return(struct predictor *predictor, uint64_t address)
{
    return predictor->returns[predictor->depth-- % RETURN_STACK] != address;
}

static inline void predictor_call(struct predictor *predictor, uint64_t return_address)
{
    predictor->returns[++predictor->depth % RETURN_STACK] = return_address;
}
