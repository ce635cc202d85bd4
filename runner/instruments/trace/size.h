/* How many ops the batches of a traced pass get. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>
#include <stdint.h>

/* Budgets in native time. Counting takes about 3 times that, and modelling about 30 times. */
#define COUNT_BUDGET (25 * MILLISECOND)
#define MODEL_BUDGET (4 * MILLISECOND)
#define WARM_UP_BUDGET (8 * MILLISECOND)

struct op_cost {
    double ns;           /* natively, pauses included */
    double instructions; /* or 0, to go by time alone */
    bool portable;       /* other machines should come to the same sizes */
};

/*
 * The ops that fit a budget, at least 1. Instructions decide where they can, so that runs agree;
 * time only where the work stalls, or is paused or in the kernel.
 */
uint64_t ops_within(struct op_cost cost, uint64_t budget_ns);

/* The size of the next trial batch, or 0 if the last one's ops were enough to go by. */
uint64_t ops_to_probe(struct op_cost cost, uint64_t budget_ns, uint64_t last);

/* The ops that train the miss models. None, if an op is so long that it trains them itself. */
uint64_t ops_to_warm_up(struct op_cost cost);
