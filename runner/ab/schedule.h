/* How long the sides' turns are, and what a pair's slices tell about the benchmark. */
#pragma once

#include "base/side.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a batch involves. It decides how short a turn can be. */
enum batch_kind { ONE_BUSY_THREAD, THREADS_OR_SLEEPS, WHOLE_PROCESS };

/* A turn is a lead-in, which is not measured, and then a slice. */
struct turn_length {
    uint64_t lead_in_ns, slice_ns;
};

/* Starts zeroed, and carries over from pair to pair. */
struct schedule {
    unsigned level;
    bool settled;
    bool follows_clock; /* work falls due while a side waits, so unbroken turns need lead-ins too */
    bool waits_cost;    /* it costs a side even so, as when it looks at the clock late in a turn */
};

/* One side's slices in one pair, in order. */
struct slice_log {
    struct logged_slice {
        double ns_per_op;
        uint64_t ops;
        uint64_t end;               /* how many ops the process had run after it */
        bool again;                 /* it came straight after a turn of the same side */
        uint64_t head_ops, head_ns; /* its first ops, if they were timed apart */
    } * slices;
    size_t count;
};

/* An `unbroken` turn has no lead-in. It is longer, so that its cold start weighs little. */
struct turn_length schedule_turn(const struct schedule *schedule, enum batch_kind kind,
                                 bool unbroken);

/* Learns from a pair. Returns false if its turns were too short, so that it must be done again. */
bool schedule_learn(struct schedule *schedule, const struct slice_log logs[SIDES]);

/* The first ops of an unbroken turn, which meet the work that fell due before it. May be none. */
uint64_t schedule_head(uint64_t ops, uint64_t threads);

/* Learns from an unbroken pair. Returns false if it measured such work, and must be done again. */
bool schedule_learn_clock(struct schedule *schedule, const struct slice_log logs[SIDES]);

/* Costs that are large for a slice, and add up to a real share of a side's time. */
struct rare_costs {
    uint64_t period; /* the ops from one to the next; 0 if the log shows none */
    double ops;      /* all of them cost as much as this many usual ops */
    bool regular;    /* there are several, at even distances */
};

struct rare_costs slice_log_rare_costs(const struct slice_log *log);

/* Whether, over the same ops, the sides met clearly more of them by turns than alone. */
bool rare_costs_follow_clock(const struct rare_costs by_turns[SIDES],
                             const struct rare_costs alone[SIDES]);
