/* The policy of `run`, `exec` and `http`: each benchmark, at each -cpu value, -count times. */
#pragma once

#include "runner/build/build.h"
#include "runner/instruments/instrument.h"
#include "runner/target/select.h"

/* What to measure: one of the three. */
struct run_subject {
    const struct build *build;
    const char *path;       /* of a benchmark binary */
    char *const *arguments; /* for its main; may be NULL */
    const struct program *program;
};

/* How one result is getting on. */
struct run_event {
    enum { RUN_STARTS, RUN_PASSED, RUN_FAILED, RUN_SKIPPED } kind;
    const struct job *job;
    const struct result *result; /* always with its name and its notes so far */
    const char *cause;           /* of a failure or a skip */
    size_t step, steps;
};

/* A callback that fails ends the run. `selected` may be NULL. */
struct run_listener {
    void *context;
    bool (*selected)(void *context, const struct program *program,
                     const struct selection *selection, struct error *err);
    bool (*event)(void *context, const struct run_event *event, struct error *err);
};

/*
 * Checks the options, builds, measures and writes the profiles, which `notes` then concern. Under
 * -list it stops after `selected`. Fails if a benchmark did.
 */
enum instrument_status run_measure(const struct run_subject *subject,
                                   const struct run_options *options,
                                   const struct run_listener *listener, struct notes *notes,
                                   struct error *err);
