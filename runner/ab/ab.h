/* The policy of `cperf ab`: each benchmark of two sides, measured in pairs and put to the gate. */
#pragma once

#include "analysis/compare/paired_run.h"
#include "runner/ab/options.h"
#include "runner/instruments/instrument.h"

/* A benchmark that has finished. It is the last of its run's comparisons. */
struct ab_event {
    struct comparison *comparison;
    const struct job *jobs;      /* one for each side */
    const struct timing *timing; /* if it was compared: the slower side's, in a typical pair */
};

struct ab_listener {
    void *context;
    /* A failure ends the run. */
    bool (*finished)(void *context, const struct ab_event *event, struct error *err);
    /* May be NULL. `left_ns` is a guess at the rest of the run, or 0. */
    void (*progress)(size_t step, size_t steps, uint64_t left_ns);
};

/*
 * Checks the options, builds, measures and concludes. Free `run` whatever happens. It is not
 * concluded after an error, nor under -list, which fills only its names. A benchmark that fails is
 * no error, and neither is an interrupt.
 */
enum instrument_status ab_measure(const struct ab_options *options,
                                  const struct ab_listener *listener, struct paired_run *run,
                                  struct error *err);
