/* The regression gate: limits on how much worse each unit may get, and the verdict on them. */
#pragma once

#include "base/buffer.h"
#include "base/hash.h"
#include "benchfmt/units.h"
#include "stats/limit.h"

struct gate_limit {
    char *unit; /* as typed */
    char *tidy;
    double amount; /* a fraction of the old value if `relative`; else in the tidied unit */
    bool relative;
    char *text;            /* the amount and any @REGEXP, as typed */
    struct regexp *regexp; /* of the benchmarks that it is for; NULL for all */
    bool matched;          /* it was asked about a benchmark that it is for */
    size_t judged;         /* comparisons that met this limit or failed it */
};

/* A failure or a doubt, for reports that sort them or mark their rows. */
struct gate_ruling {
    bool failed;
    size_t reason; /* its index among the failures or the doubts */
    double size;   /* gate_change_size; 0 if it could not be judged */
};

/* Starts zeroed, and then has no limits and passes. Units are matched in their tidied forms. */
struct gate {
    struct gate_limit *limits;
    size_t count;
    struct strings failures;
    struct strings doubts; /* passes whose intervals reach past the limit */
    struct hash rulings;
};

#define GATE_FLAG_HELP                                                                             \
    "exit 3 if a unit is significantly worse by more than its limit, or cannot be judged; as in "  \
    "'ns/op=2%,allocs/op=0'; 'ns/op=10%@REGEXP' is for some benchmarks, and the last match wins"

/* Adds the limits of "ns/op=2%,B/op=0@Parse" to a struct gate. It serves as a flag's parser. */
bool gate_parse(const char *text, void *gate, struct error *err);
void gate_free(struct gate *gate);

struct gate_change {
    const char *benchmark, *unit;
    double old, new; /* in `unit` */
    bool significant;
    enum better better; /* if unknown, a change either way counts as worse */
    double low, high;   /* the interval of the change, as fractions of `old`; 0 if there is none */
};

/* The logarithm of the larger value over the smaller; infinite if one is 0, or their signs differ.
 */
double gate_change_size(const struct gate_change *change);
/* NULL unless the gate failed or doubts this unit, which is tidied, of the benchmark. */
const struct gate_ruling *gate_ruling(const struct gate *gate, const char *benchmark,
                                      const char *unit);

/*
 * Whether this is the benchmark's limit for its unit: the last one that matches the name, which has
 * no "Benchmark". A match that PCRE2 gives up on fails the gate.
 */
bool gate_applies(struct gate *gate, struct gate_limit *limit, const char *benchmark);
/* The limit for values in this spelling of its unit. */
struct limit gate_limit_in(const struct gate_limit *limit, const char *unit, enum better better);

void gate_judge(struct gate *gate, struct gate_limit *limit, const struct gate_change *change);
/* Fails the gate for want of data. The format gives the reason. */
void gate_lacks(struct gate *gate, struct gate_limit *limit, const char *benchmark,
                const char *format, ...) PRINTF_LIKE(4);

/*
 * Work that fails is often quick, so a rise of FAILURES_UNIT fails any gate, unless a limit on that
 * unit allows it. gate_judge leaves the unit to this function, which sorts the rates.
 */
void gate_judge_failures(struct gate *gate, const char *benchmark, struct failure_rates old,
                         struct failure_rates new, double alpha);

/* Call once, last. Fails each unit whose limits met no benchmark; returns whether the gate passed.
 */
bool gate_finish(struct gate *gate);
