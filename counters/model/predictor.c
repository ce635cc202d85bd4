/* TAGE (Seznec and Michaud): of tables for ever longer histories, the longest match predicts. */
#include "counters/model/predictor.h"

#include "base/random.h"

enum { COUNTER_MIN = -4, COUNTER_MAX = 3, USEFUL_MAX = 3, CONFIDENCE_MAX = 3 };

/*
 * Most runs of a branch that nearly always goes one way need no look-up: the answer would be that
 * way. One in SAMPLE has one, and weighs as much as all of them. The other way always has one.
 */
enum { SAMPLE = 8, LEAN_AGAINST = 8, LEAN_TO_SAMPLE = 64, LEAN_MAX = 120 };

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
    uint64_t before = predictor->paths[(predictor->newest - length.branches) % HISTORY_RING];
    return predictor->paths[predictor->newest] + key * CONTEXT_FACTOR - before * length.factor;
}

static uint16_t tag_of(uint64_t context)
{
    return (uint16_t)(context >> 32);
}

static size_t slot_of(int table, uint64_t context)
{
    return ((size_t)table << DIRECTION_BITS) + (context >> (64 - DIRECTION_BITS));
}

static int8_t clamp(int value, int least, int most)
{
    value = value < least ? least : value;
    return (int8_t)(value > most ? most : value);
}

static int highest_bit(unsigned bits)
{
    return 31 - __builtin_clz(bits | 1);
}

/* Now and then a table is passed over, or two contexts would take one entry from each other. */
static int first_to_try(struct predictor *predictor, int first, int tables)
{
    return first + ((first + 1 < tables) & (random_next(&predictor->seed) % 4 == 0));
}

/* Takes an entry of a longer history, or else makes those that are there easier to take. */
static void allocate(struct predictor *predictor, uint64_t key, int first, bool taken)
{
    for (int table = first_to_try(predictor, first, DIRECTION_TABLES); table < DIRECTION_TABLES;
         table++) {
        uint64_t hash = context(predictor, key, direction_histories[table]);
        struct direction_entry *entry = &predictor->directions[slot_of(table, hash)];
        if (entry->useful == 0) {
            entry->counter = taken ? 0 : -1;
            predictor->tags[slot_of(table, hash)] = tag_of(hash);
            return;
        }
        entry->useful--;
    }
}

static bool direction_missed(struct predictor *predictor, uint64_t key, bool taken, int weight)
{
    /* The first is the branch's plain counter, which always matches. */
    size_t slots[DIRECTION_TABLES + 1];
    unsigned matches = 0;
    slots[0] = slot_of(DIRECTION_TABLES, 0) + key % PLAIN_BRANCHES;
#pragma GCC unroll 8
    for (int table = DIRECTION_TABLES - 1; table >= 0; table--) {
        uint64_t hash = context(predictor, key, direction_histories[table]);
        slots[table + 1] = slot_of(table, hash);
        matches = 2 * matches + (predictor->tags[slots[table + 1]] == tag_of(hash));
    }
    int longest = highest_bit(2 * matches), next = highest_bit(2 * matches ^ 1U << longest);
    struct direction_entry *entry = &predictor->directions[slots[longest]];
    bool right = (entry->counter >= 0) == taken;
    bool next_right = (predictor->directions[slots[next]].counter >= 0) == taken;
    predictor->late_guesses += right & ((predictor->directions[slots[0]].counter >= 0) != taken);
    entry->useful = clamp(entry->useful + right - next_right, 0, USEFUL_MAX);
    entry->counter = clamp(entry->counter + (taken ? weight : -weight), COUNTER_MIN, COUNTER_MAX);
    if (!right)
        allocate(predictor, key, longest, taken);
    return !right;
}

/* As on real CPUs, a branch counts as never taken, then as always taken, and only then needs
 * tables. */
static bool one_way_missed(struct plain_branch *branch, bool taken)
{
    bool missed = taken != branch->usual;
    branch->seen_both = missed && !taken;
    branch->usual |= taken;
    branch->skips = branch->seen_both ? 0 : UINT16_MAX;
    return missed;
}

bool predictor_look_up(struct predictor *predictor, uint64_t key, bool taken)
{
    struct plain_branch *branch = &predictor->branches[key % PLAIN_BRANCHES];
    if (!branch->seen_both)
        return one_way_missed(branch, taken);
    bool usual = taken == branch->usual;
    int weight = usual && branch->lean >= LEAN_TO_SAMPLE ? SAMPLE : 1;
    branch->lean = clamp(branch->lean + (usual ? weight : -LEAN_AGAINST), -LEAN_MAX, LEAN_MAX);
    if (branch->lean < LEAN_TO_SAMPLE)
        branch->skips = 0;
    else if (usual) /* at random, or the samples would keep step with a loop */
        branch->skips = (uint16_t)(random_next(&predictor->seed) % (2 * SAMPLE));
    if (branch->lean == -LEAN_MAX)
        *branch = (struct plain_branch){.usual = taken, .seen_both = true};
    return direction_missed(predictor, key, taken, weight);
}

static bool target_missed(struct predictor *predictor, uint64_t key, uint32_t target)
{
    struct target_entry *entries[TARGET_TABLES];
    uint16_t tags[TARGET_TABLES];
    unsigned matches = 0;
#pragma GCC unroll 8
    for (int table = TARGET_TABLES - 1; table >= 0; table--) {
        uint64_t hash = context(predictor, key, target_histories[table]);
        entries[table] = &predictor->targets[table][hash >> (64 - TARGET_BITS)];
        tags[table] = tag_of(hash);
        matches = 2 * matches + (entries[table]->tag == tags[table]);
    }
    int longest = highest_bit(matches);
    struct target_entry *entry = entries[longest];
    bool right = entry->target == target;
    if (!right && entry->confidence == 0)
        entry->target = target;
    entry->confidence = (uint8_t)clamp(entry->confidence + (right ? 1 : -1), 0, CONFIDENCE_MAX);
    if (right)
        return false;
    for (int table = first_to_try(predictor, longest + 1, TARGET_TABLES); table < TARGET_TABLES;
         table++) {
        if (entries[table]->confidence == 0) {
            *entries[table] = (struct target_entry){target, tags[table], 0};
            break;
        }
        entries[table]->confidence--;
    }
    return true;
}

bool predictor_jump(struct predictor *predictor, const struct block_exit *exit, uint64_t address,
                    uint32_t target_key)
{
    if (exit->traits & BRANCH_CALL)
        predictor->returns[++predictor->depth % RETURN_STACK] = exit->next;
    if (exit->traits & BRANCH_INDIRECT) {
        bool missed = target_missed(predictor, exit->key, target_key);
        predictor_add_taken(predictor, exit->key + target_key * CONTEXT_FACTOR);
        return missed;
    }
    predictor_add_taken(predictor, exit->key);
    return exit->traits & BRANCH_RETURN &&
           predictor->returns[predictor->depth-- % RETURN_STACK] != address;
}
