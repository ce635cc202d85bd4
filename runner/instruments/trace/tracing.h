/* The tracer's part in -counters and -countprofile: one pass for each result line. */
#pragma once

#include "runner/instruments/instrument.h"
#include "runner/instruments/trace/pass.h"

/* Starts zeroed. */
struct tracing {
    const char *path;
    struct exact_writer *profile; /* NULL if none is wanted */
    struct error failure;         /* of the latest pass that failed */

    /* Of the current job: the range of its instructions/op, and whether a note has said so. */
    double least, most;
    bool noted;
};

/* Fails if the options ask for a profile that cannot be written. */
bool tracing_init(struct tracing *tracing, const struct run_options *options, struct error *err);
void tracing_free(struct tracing *tracing);

/* The plan needs only its timing and miss models. On failure, `tracing->failure` says why. */
bool tracing_count(struct tracing *tracing, const struct job *job, struct trace_plan plan,
                   struct trace_result *counts);
/* Adds a note if not all ops were counted, and once a job if its threads make the count vary. */
void tracing_add_notes(struct tracing *tracing, const struct job *job,
                       const struct trace_result *counts, struct notes *notes);
void tracing_end_job(struct tracing *tracing);

/* After the last job: hands over -countprofile, if it was asked for. */
bool tracing_finish(struct tracing *tracing, struct profile_file *file, struct notes *notes,
                    struct error *err);
