/* Asks the tracer whether two sides run the same code, and whether that has only moved. */
#pragma once

#include "analysis/code/fingerprint.h"
#include "runner/ab/pair.h"

/* What holds for all benchmarks of a run. Set `loaded`, and leave the rest zero. */
struct code_evidence {
    struct loaded *loaded; /* one for each side */
    struct function_digests digests[SIDES];
};

struct code_likeness {
    bool identical;    /* the same files and environment */
    bool same;         /* the same functions but for addresses, and about as many instructions */
    bool shifted;      /* the same, but hot code lies at offsets that padding does not even out */
    unsigned offsets;  /* see struct comparison */
    unsigned rotation; /* new's hottest function lies as old's does, this many paddings on */
    double instructions_per_op;
};

/*
 * Goes by the loaded files and by a short trace, after one pair. Where the tracer cannot run, only
 * identical files are the same code.
 */
struct code_likeness code_compare(struct code_evidence *evidence, const struct job jobs[SIDES],
                                  const struct pair_facts *pair);

/*
 * For code that is `shifted`: whether nothing else can explain a change of `change_ns` an op. Both
 * sides must run each instruction equally often over `ops`, on one thread, with like modelled
 * misses and kernel time, and with no denormal number and few instructions whose time depends on
 * data.
 */
bool code_only_moved(struct code_evidence *evidence, const struct job jobs[SIDES],
                     const struct code_likeness *likeness, uint64_t ops, double change_ns);

void code_evidence_free(struct code_evidence *evidence);
