/* Gives the core model one stretch of a log, since a whole op may be far too long to replay. */
#pragma once

#include "counters/model/core.h"

/* In counted instructions. The warm-up trains the predictor on an op of a few million. */
enum { WINDOW_WARM_UP = 20000000, WINDOW_REPLAY = 4000000 };

/* The stretches follow one another in this order. */
struct window_shape {
    uint64_t skip, warm_up, replay;
};

/* In the middle of `length` instructions, of which at most `most` are replayed. */
struct window_shape window_fit(uint64_t length, uint64_t most);

/* Only `model` and `shape` start other than zeroed. */
struct replay_window {
    struct core_model *model;
    struct window_shape shape;
    uint64_t skipped, warmed;
    bool started;
    _Atomic bool over; /* the rest of the log is of no use */
};

struct trace_sink window_sink(struct replay_window *window);
/* Whether at least half of the stretch has been replayed. */
bool window_has_enough(const struct replay_window *window);
