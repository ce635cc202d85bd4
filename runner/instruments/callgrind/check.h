/*
 * Checks that callgrind ran the code that the program runs natively. Its virtual CPU hides some
 * features, and it has no vDSO.
 */
#pragma once

#include "counters/callgrind/dump.h"
#include "pprof/profile.h"

enum { MODEL_CHECK_HZ = 4000 };

struct model_check;

/* Takes over a sampled profile of a native run. */
struct model_check *model_check_new(struct profile *profile);
void model_check_free(struct model_check *check);

/* Ticks off the sampled addresses that ran. `objects` has the dump's paths, never those of copies.
 */
void model_check_dump(struct model_check *check, const struct callgrind_dump *dump,
                      const struct strings *objects);

struct divergence {
    const char *function;     /* the hottest that callgrind did not run; NULL if all is well */
    const char *unnamed_file; /* that function's, if it is in no dump at all; else NULL */
    double share;             /* of the samples, in all such functions */
    bool close;               /* another sampling might well decide otherwise */
};

struct divergence model_check_verdict(const struct model_check *check);
/* A sentence on a divergence that has a function, for the caller to free. */
char *divergence_describe(struct divergence divergence, const char *name);
