/* All that a paired run found. runner/ fills it, and report/ lays it out. */
#pragma once

#include "analysis/compare/gate.h"
#include "analysis/compare/paired.h"
#include "benchfmt/header.h"

/*
 * Executables and libraries. Starts zeroed. An id is the build id or, for a file without one,
 * "crc32:" and its checksum.
 */
struct loaded {
    struct strings paths, ids;
};

void loaded_free(struct loaded *loaded);

/* Starts zeroed but for `alpha` and `gate`. It owns all but the gate. */
struct paired_run {
    struct comparison *comparisons; /* grown by ARRAY_PUSH */
    size_t count;
    double alpha;      /* the intervals have confidence 1 - alpha */
    bool with_cpu;     /* there are several -cpu values, so names need their "-N" */
    bool one_program;  /* as under -col: the sides are meant to load the same code */
    bool interrupted;  /* `comparisons` has only those that finished */
    struct gate *gate; /* the limits, and after paired_run_conclude the verdict */
    struct header headers[SIDES];
    struct strings names; /* under -list, in place of comparisons */
    struct loaded loaded[SIDES];
    struct loaded shared; /* paired_run_conclude moves here what both sides loaded */
    struct notes notes;   /* on the whole run */
};

/*
 * Call once, last. Sorts out what was loaded, and returns whether the gate passed. An interrupted
 * run never passes a gate. One without benchmarks, which only a shard can be, always does.
 */
bool paired_run_conclude(struct paired_run *run);
/* Fails if a benchmark did, or if nothing could be compared and no gate says so. */
bool paired_run_check(const struct paired_run *run, struct error *err);
void paired_run_free(struct paired_run *run);

/* Holds one comparison against the gate's limits, as paired_run_conclude does with each. */
void comparison_judge(const struct comparison *comparison, bool with_cpu, struct gate *gate);
