/* One pass of any target under the tracer: its instructions, its exact profile and the models. */
#pragma once

#include "counters/model/stalls.h"
#include "runner/instruments/trace/exact_writer.h"
#include "runner/target/target.h"

struct core_constants;

/* Only `timing` is needed. Under -counter-source model the pass is on the fixed CPU. */
struct trace_plan {
    const struct timing *timing; /* of a native run of the job */
    /*
     * How many ops to count. Everything then goes by this and `timing`, so two programs run the
     * same ops. With 0 they are the ops that were timed. A command runs once.
     */
    uint64_t ops;
    bool branches, caches;             /* the miss models */
    const struct core_constants *core; /* in their place, the core model */
    struct exact_writer *profile;      /* gets the counts, if the pass succeeds */
    bool repeat;                       /* a process with threads runs again, to give `parts` */
};

enum { TRACE_PARTS = 4 };

struct trace_result {
    double instructions, branch_misses, cache_misses; /* for an op; the misses if asked for */
    double parts[TRACE_PARTS]; /* the instructions of an op, in the first batches or processes */
    size_t part_count;
    bool cut_short;       /* counting all the timed ops would have taken too long */
    double least, most;   /* in any */
    size_t threads;       /* the most that ran in one part, across processes */
    bool denormals;       /* a counted op set MXCSR's flag for a subnormal operand */
    struct stalls stalls; /* with `core`, for the caller to free: of a stretch of the same work */
};

/* A failure is no failure of the benchmark: the error says why there are no counts. */
bool trace_job(const struct job *job, const struct trace_plan *plan, struct trace_result *result,
               struct error *err);

/* Whether its threads, as when they spin, made the parts count differently. */
bool trace_varies(const struct trace_result *result);

#define TRACE_VARIES                                                                               \
    "instructions/op varies, because threads that spin or work in the background count more "      \
    "the longer they run"

/* For the `# source` line: "tracer user", and on which CPU. */
const char *trace_source(enum counter_source source);

/* Whether a process can be traced here. */
bool trace_check(struct error *err);
