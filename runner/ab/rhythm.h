/* How long the sides' turns are, and what a pair's slices teach about that. */
#pragma once

#include "runner/target/options.h"

/* A turn is a lead-in, which is not measured, and then a slice. */
struct turn_length {
    uint64_t lead_in_ns, slice_ns;
};

/* Starts zeroed, and carries over from pair to pair. */
struct rhythm {
    unsigned level;
    bool settled;
    unsigned pairs, lumpy_pairs;
};

/* One side's slices in one pair, in order. */
struct slice_log {
    struct logged_slice {
        double ns_per_op;
        uint64_t iterations;
        bool again; /* it came straight after a turn of the same side */
    } * slices;
    size_t count;
};

enum company { SOLITARY, THREADS_OR_SLEEPS, WHOLE_RUNS };

struct turn_length rhythm_turn(const struct rhythm *rhythm, enum company company);

/* Whether, in most pairs so far, a few slices of one side cost far more than the rest. */
bool rhythm_has_rare_cost(const struct rhythm *rhythm);

/* How much of -benchtime, from 0 to 1, the next pair should run before it starts to measure. */
double rhythm_head_start(const struct rhythm *rhythm);

/* Learns from a pair. Returns false if its turns were too short, so that it must be done again. */
bool rhythm_learn(struct rhythm *rhythm, const struct slice_log logs[2]);
