/* Asks the tracer whether two sides run the same code, and whether that has only moved. */
#pragma once

#include "analysis/likeness/reach.h"
#include "runner/ab/pair.h"

struct file_answer {
    bool holds;
    size_t files; /* that were compared for it; a later benchmark may load more */
};

/* What holds for all benchmarks of a run. Set `loaded`, and leave the rest zero. */
struct code_evidence {
    struct loaded *loaded; /* one for each side */
    struct function_digests digests[SIDES];
    struct reach_cache reaches[SIDES];
    struct file_answer same_program, same_stripped_data; /* see same_program.h */
};

struct code_likeness {
    bool identical; /* the same files and environment */
    bool same;    /* all that it can call or read is equal but for addresses, and so is its work */
    bool shifted; /* what ran is equal, but lies at offsets that padding does not even out */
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
 * misses, patterns of access and kernel time, and with no denormal number and few instructions
 * whose time depends on data. The same program needs neither the last nor all of `ops`.
 */
bool code_only_moved(struct code_evidence *evidence, const struct job jobs[SIDES],
                     const struct code_likeness *likeness, uint64_t ops, double change_ns);

void code_evidence_free(struct code_evidence *evidence);
