/* A gate's decisions on one comparison while its pairs come in. */
#pragma once

#include "analysis/compare/gate.h"
#include "analysis/compare/paired.h"
#include "stats/decision.h"

/* One decision for each unit that has a limit for this benchmark. */
struct paired_gate {
    struct gated_unit {
        char *name;
        struct decision decision;
        enum decision_outcome outcome;
    } * units;
    size_t count;
};

/* After the first pair. `benchmark_count` is that of the whole run. */
struct paired_gate paired_gate_new(struct gate *gate, const struct comparison *comparison,
                                   bool with_cpu, double alpha, size_t benchmark_count);
void paired_gate_free(struct paired_gate *gate);

/* After each round. Returns whether it needs no more pairs. */
bool paired_gate_look(struct paired_gate *gate, const struct comparison *comparison,
                      enum decision_time time);
/* Whether a unit is significantly worse, with an estimate beyond its limit. */
bool paired_gate_suspects(const struct paired_gate *gate, const struct comparison *comparison);
/* Forgets its suspicions, because the pairs that raised them were dropped. */
void paired_gate_restart(struct paired_gate *gate);

/* After comparison_summarize: sets each unit's `moved` and `unconfirmed`. */
void paired_gate_mark(const struct paired_gate *gate, struct comparison *comparison);
