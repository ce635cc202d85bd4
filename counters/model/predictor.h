/* One core's branch predictor: TAGE for directions, its like for targets, and a return stack. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HISTORY_RING = 256, RETURN_STACK = 32, PLAIN_BRANCHES = 1 << 14 };
enum { DIRECTION_TABLES = 6, DIRECTION_BITS = 11, TARGET_TABLES = 4, TARGET_BITS = 10 };

/* A set of these describes a block's last instruction; none, if it is no branch. */
enum branch_trait {
    BRANCH_CONDITIONAL = 1 << 0,
    BRANCH_ALWAYS = 1 << 1,
    BRANCH_CALL = 1 << 2,
    BRANCH_RETURN = 1 << 3,
    BRANCH_INDIRECT = 1 << 4,
};

/* Keys must be well-mixed hashes. If they do not depend on addresses, the counts do not either. */
struct block_exit {
    uint64_t key;
    uint64_t next; /* the address after it */
    uint32_t site;
    uint32_t traits;
};

/* Starts zeroed. */
struct predictor {
    /* The history is the taken branches: a rolling hash, with its values after the last few. */
    uint64_t paths[HISTORY_RING];
    uint64_t returns[RETURN_STACK];
    uint64_t seed;
    size_t newest, depth;
    uint64_t late_guesses; /* right ones that a plain counter would have got wrong */

    struct plain_branch {
        uint16_t skips; /* how often it may go the usual way before it is looked up again */
        int8_t lean;    /* how far it has gone the usual way more than the other */
        bool usual : 1, seen_both : 1;
    } branches[PLAIN_BRANCHES];
    uint16_t tags[DIRECTION_TABLES << DIRECTION_BITS];
    struct direction_entry {
        int8_t counter; /* -4 to 3; taken from 0 */
        int8_t useful;
    } directions[(DIRECTION_TABLES << DIRECTION_BITS) + PLAIN_BRANCHES]; /* then plain counters */

    struct target_entry {
        uint32_t target;
        uint16_t tag;
        uint8_t confidence;
    } targets[TARGET_TABLES][1 << TARGET_BITS];
};

#define PATH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

static inline void predictor_add_taken(struct predictor *predictor, uint64_t key)
{
    uint64_t path = predictor->paths[predictor->newest] * PATH_FACTOR + key;
    predictor->newest = (predictor->newest + 1) % HISTORY_RING;
    predictor->paths[predictor->newest] = path;
}

bool predictor_look_up(struct predictor *predictor, uint64_t key, bool taken);
bool predictor_jump(struct predictor *predictor, const struct block_exit *exit, uint64_t address,
                    uint32_t target_key);

/* Learns from the way from `exit` to `address`, and returns whether it had guessed another. */
static inline bool predictor_missed(struct predictor *predictor, const struct block_exit *exit,
                                    uint64_t address, uint32_t target_key)
{
    if (exit->traits != BRANCH_CONDITIONAL)
        return exit->traits && predictor_jump(predictor, exit, address, target_key);
    struct plain_branch *branch = &predictor->branches[exit->key % PLAIN_BRANCHES];
    bool taken = address != exit->next, missed = false;
    if (branch->usual == taken && branch->skips > 0)
        branch->skips--;
    else
        missed = predictor_look_up(predictor, exit->key, taken);
    if (taken)
        predictor_add_taken(predictor, exit->key);
    return missed;
}
