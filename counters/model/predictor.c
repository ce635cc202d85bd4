/* TAGE (Seznec and Michaud): of tables for ever longer histories, the longest match predicts. */
#include "counters/model/predictor.h"

#include "base/random.h"

enum { COUNTER_MIN = -4, COUNTER_MAX = 3, USEFUL_MAX = 3, TRUST_MAX = 7, CONFIDENCE_MAX = 3 };

#define CONTEXT_FACTOR UINT64_C(0xbf58476d1ce4e5b9)
#define SQUARE(x) ((x) * (x))
#define FACTOR_2 SQUARE(PATH_FACTOR)
#define FACTOR_4 SQUARE(FACTOR_2)
#define FACTOR_8 SQUARE(FACTOR_4)
#define FACTOR_16 SQUARE(FACTOR_8)
#define FACTOR_32 SQUARE(FACTOR_16)
#define FACTOR_64 SQUARE(FACTOR_32)

struct history_length {
    uint8_t branches;
    uint64_t factor; /* PATH_FACTOR to that power */
};

static const struct history_length direction_histories[DIRECTION_TABLES] = {
    {4, FACTOR_4},   {8, FACTOR_8},   {16, FACTOR_16},
    {32, FACTOR_32}, {64, FACTOR_64}, {128, SQUARE(FACTOR_64)},
};

static const struct history_length target_histories[TARGET_TABLES] = {
    {0, 1}, {4, FACTOR_4}, {16, FACTOR_16}, {64, FACTOR_64}};

/* A hash of the branch and the last few taken ones: the rolling hash less what came before them. */
static uint64_t context(const struct predictor *predictor, uint64_t key,
                        struct history_length length)
{
    uint64_t before = predictor->paths[(uint8_t)(predictor->newest - length.branches)];
    return predictor->path - before * length.factor + key * CONTEXT_FACTOR;
}

static uint16_t tag_of(uint64_t context)
{
    return (uint16_t)(context >> 32);
}

static int8_t toward(int value, bool up, int least, int most)
{
    return (int8_t)(value + (up & (value < most)) - (!up & (value > least)));
}

/* Now and then a table is passed over, or two contexts would take one entry from each other. */
static int first_to_try(struct predictor *predictor, int first, int tables)
{
    return first + (first + 1 < tables && random_next(&predictor->seed) % 4 == 0);
}

/* Takes an entry of a longer history, or else makes those that are there easier to take. */
static void allocate(struct predictor *predictor, const uint64_t *contexts, int first, bool taken)
{
    first = first_to_try(predictor, first, DIRECTION_TABLES);
    for (int table = first; table < DIRECTION_TABLES; table++) {
        struct direction_entry *entry =
            &predictor->directions[table][contexts[table] >> (64 - DIRECTION_BITS)];
        if (entry->useful == 0) {
            *entry = (struct direction_entry){tag_of(contexts[table]), taken ? 0 : -1, 0};
            return;
        }
        entry->useful--;
    }
}

/* The first surprise of a branch that has gone only one way. */
static bool leave_bias(uint8_t *bias)
{
    *bias = *bias == NEVER_TAKEN ? ALWAYS_TAKEN : FIRST_COUNTER + 2;
    return true;
}

bool predictor_look_up(struct predictor *predictor, uint64_t key, bool taken)
{
    uint8_t *bias = &predictor->bias[key % PLAIN_BRANCHES];
    if (*bias < FIRST_COUNTER)
        return leave_bias(bias);

    uint64_t contexts[DIRECTION_TABLES];
    unsigned matches = 0, votes = *bias >= FIRST_COUNTER + 2; /* bit 0 is the plain counter's */
#pragma GCC unroll 8
    for (int table = 0; table < DIRECTION_TABLES; table++) {
        contexts[table] = context(predictor, key, direction_histories[table]);
        struct direction_entry entry =
            predictor->directions[table][contexts[table] >> (64 - DIRECTION_BITS)];
        matches |= (unsigned)(entry.tag == tag_of(contexts[table])) << (table + 1);
        votes |= (unsigned)(entry.counter >= 0) << (table + 1);
    }
    int longest = 31 - __builtin_clz(matches | 1);
    bool own = votes >> longest & 1, predicted = own;
    if (longest == 0) {
        *bias = (uint8_t)toward(*bias, taken, FIRST_COUNTER, FIRST_COUNTER + 3);
    } else {
        struct direction_entry *entry =
            &predictor->directions[longest - 1][contexts[longest - 1] >> (64 - DIRECTION_BITS)];
        bool other = votes >> (31 - __builtin_clz((matches ^ 1U << longest) | 1)) & 1;
        if (own != other) {
            if (entry->useful == 0 && (entry->counter == 0 || entry->counter == -1)) {
                predicted = predictor->trust_in_new >= 0 ? own : other;
                predictor->trust_in_new =
                    toward(predictor->trust_in_new, own == taken, -TRUST_MAX, TRUST_MAX);
            }
            entry->useful = (uint8_t)toward(entry->useful, own == taken, 0, USEFUL_MAX);
        }
        entry->counter = toward(entry->counter, taken, COUNTER_MIN, COUNTER_MAX);
    }
    if (own != taken)
        allocate(predictor, contexts, longest, taken);
    return predicted != taken;
}

static void learn_target(struct target_entry *entry, uint32_t target)
{
    if (entry->target != target && entry->confidence == 0)
        entry->target = target;
    else
        entry->confidence =
            (uint8_t)toward(entry->confidence, entry->target == target, 0, CONFIDENCE_MAX);
}

bool predictor_indirect(struct predictor *predictor, uint64_t key, uint64_t target_key)
{
    struct target_entry *entries[TARGET_TABLES];
    uint16_t tags[TARGET_TABLES];
    uint32_t target = (uint32_t)target_key;
    int longest = 0;
#pragma GCC unroll 8
    for (int table = 0; table < TARGET_TABLES; table++) {
        uint64_t hash = context(predictor, key, target_histories[table]);
        entries[table] = &predictor->targets[table][hash >> (64 - TARGET_BITS)];
        tags[table] = tag_of(hash);
        longest = entries[table]->tag == tags[table] ? table : longest;
    }
    bool missed = entries[longest]->target != target;
    learn_target(entries[longest], target);
    int first = missed ? first_to_try(predictor, longest + 1, TARGET_TABLES) : TARGET_TABLES;
    for (int table = first; table < TARGET_TABLES; table++) {
        if (entries[table]->confidence == 0) {
            *entries[table] = (struct target_entry){target, tags[table], 0};
            break;
        }
        entries[table]->confidence--;
    }
    predictor_taken(predictor, key ^ target_key * PATH_FACTOR);
    return missed;
}
