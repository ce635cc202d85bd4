/* Sums over a set of instructions, by trait and by operation. */
#pragma once

#include "analysis/code/routine.h"

/* Two operations beside those of instructions: any load of data, and any store. */
#define ANY_LOAD "(load)"
#define ANY_STORE "(store)"

struct operation_sum {
    const char *operation;
    /* Whether it does a loop's work, rather than moving values, counting trips or branching. */
    bool is_work;
    double weight;
    unsigned sites, live_sites; /* the instructions, and those of them that have weight */
    const struct instruction *heaviest;
};

/* Starts zeroed. Padding is left out of all but `instructions` and `time_share`. */
struct mix {
    double instructions, time_share;
    double weight;
    double traits[TRAIT_COUNT];
    const struct instruction *heaviest[TRAIT_COUNT];
    double vector_bytes; /* the weight of vector instructions, times their widths */
    uint64_t shape;      /* equal for the same instructions at any addresses */
    uint64_t constants;  /* a hash of their immediates */
    struct operation_sum *sums;
    size_t count;
};

/* Its weight, and among equal weights more where more time is spent. */
double instruction_heat(const struct instruction *instruction);

void mix_add(struct mix *mix, const struct instruction *instruction);
/* Adds the loop's own instructions, and if `nested` those of the loops within it. */
void mix_add_loop(struct mix *mix, const struct loop *loop, bool nested);
void mix_free(struct mix *mix);

/* Never NULL: an operation that is not there has a sum of zeros. */
const struct operation_sum *mix_sum(const struct mix *mix, const char *operation);

/* From 0 to 1: how far the two have the same operations in the same proportions, moves aside. */
double mix_similarity(const struct mix *a, const struct mix *b);

/* The weight of the operations that compute, beside those that fetch, compare and count trips. */
double mix_computing(const struct mix *mix);

/* 0 without vectors. */
double mean_vector_bytes(const struct mix *mix);

/* From 0 to 1: the smaller of two amounts over the larger. */
double likeness(double a, double b);
