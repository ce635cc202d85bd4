/* One target with a tracer on it: a worker for many batches, or a fresh process for one. */
#pragma once

#include "runner/instruments/trace/exact_writer.h"
#include "runner/instruments/trace/window.h"
#include "runner/target/target.h"

/* Starts zeroed but for its first two fields, and stays in place. */
struct trace_session {
    uint64_t warm_up_ops; /* that a worker runs uncounted; at least one for each thread */
    uint64_t set_up_ns;   /* how long to trace a worker's set-up and warm-up; 0 leaves them out */
    struct trace_counts set_up; /* empty unless they ended in that time */
    uint64_t set_up_deadline;   /* while they are traced */
    struct target target;
    struct trace_options options;
    struct tracer *tracer;
    struct trace_sink sink;
    struct trace_counts edges; /* what a worker's batch counts without any ops */
    struct miss_model *misses;
    struct replay_window window;
    uint64_t pause_offset; /* in the program's file, of its type's `pause_function`; or 0 */
    int personality;       /* ours, before it was changed */
};

/* Sums over batches. They are signed, since one process may be taken from another. */
struct trace_total {
    int64_t ops, instructions;
    int64_t pauses; /* calls of the type's `pause_function` */
    int64_t branch_misses, cache_misses;
    size_t threads; /* the most in a batch */
    bool denormals;
};

/* A worker has run its set-up and its warm-up when this returns. Close it even if this fails. */
bool session_open(struct trace_session *session, const struct job *job, enum trace_detail detail,
                  struct error *err);
/* Lets the target end by itself, and fails if it ends badly. */
bool session_finish(struct trace_session *session, struct error *err);
void session_close(struct trace_session *session);

/* Runs a batch. Its counts include the edges, and `misses` then has its misses alone. */
bool session_run(struct trace_session *session, uint64_t ops, struct wire_batch *batch,
                 struct trace_counts *counts, struct error *err);
/* Runs a batch, and adds `weight` times its counts and misses to both. `profile` may be NULL. */
bool session_count(struct trace_session *session, uint64_t ops, int64_t weight,
                   struct trace_total *total, struct exact_writer *profile, struct error *err);

/* Each feeds later batches to a model, until session_stop_model. Each may be called once. */
bool session_model_misses(struct trace_session *session, bool branches, bool caches,
                          struct error *err);
bool session_model_core(struct trace_session *session, const struct core_constants *constants,
                        struct window_shape shape, struct error *err);
bool session_stop_model(struct trace_session *session, struct error *err);
