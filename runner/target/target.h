/*
 * Anything that can be measured: open it, run some ops any number of times, and finish it.
 * Policies use only the target_ functions and the properties of the type.
 */
#pragma once

#include "benchfmt/header.h"
#include "benchfmt/result.h"
#include "harness/protocol.h"
#include "runner/process/output.h"
#include "runner/process/supervise.h"
#include "runner/target/job.h"

struct profile;
struct target;

/* How an instrument attaches to one open target. Every function may be NULL. */
struct observer {
    void *state;
    uint32_t run_flags; /* added to those of every batch */
    /* For each process to follow. Unless the type is `foreign`, it is held before its exec. */
    bool (*attach)(void *state, pid_t pid, struct error *err);
    /* With a harness: main has called it, and the benchmark's set-up comes next. */
    bool (*greeted)(void *state, struct target *target, struct error *err);
    /* With a harness: set-up is over, and the process waits at its loop. */
    bool (*entered)(void *state, struct target *target, struct error *err);
    /* Every few milliseconds while the target runs. */
    void (*poll)(void *state);
    /* From target_record: whether the batch is part of the result. */
    void (*batch)(void *state, const struct wire_batch *batch, bool kept);
    /* With a harness: the last batch is over, and the process is still at its loop. */
    bool (*leaving)(void *state, struct target *target, struct error *err);
};

enum { MAX_OBSERVERS = 4 };

/* How to open a target, beyond its job. Zero is the plain way. */
struct launch {
    struct observer observers[MAX_OBSERVERS];
    size_t observer_count;
    bool extra_pass; /* an instrument's own, whose times no one will see */
};

/* One kind of target. Only `describe` and `run` are needed. */
struct target_type {
    const char *noun;        /* such as "a Go test binary", for notes */
    const char *unit_prefix; /* for what instruments count, where that is another process's work */
    /* One process serves all batches, and cperf's harness in it marks the measured region. */
    bool has_harness;
    bool fresh_process; /* each batch starts a process, so it costs more and keeps no state */
    bool op_is_run;     /* and so does each op, so nothing is gained by batches or warm-ups */
    bool foreign;       /* cperf did not start its processes, and finds them running */
    bool opaque;        /* its ops cannot be told from its set-up, so only the tracer attaches */
    const char *pause_function; /* if it is opaque: the symbol that stops its timer */

    /* Adds the `# ` lines that say what is measured. */
    void (*describe)(const struct program *program, struct header *header);
    bool (*open)(struct target *target, struct error *err);
    /* Fills in the batch, and may set units for it in `target->latest`. */
    bool (*run)(struct target *target, uint64_t ops, uint32_t flags, struct wire_batch *batch,
                struct error *err);
    /* May add units and notes to `target->result`, and the iterations that its totals cover. */
    bool (*finish)(struct target *target, struct error *err);
    void (*close)(struct target *target); /* if there is a state */
    /* If its work is to print something: runs one op, and digests that. */
    bool (*digest_output)(const struct job *job, struct output_digest *digest, struct error *err);
    /* If it is opaque: a CPU profile that it takes of itself, over so many ops. */
    struct profile *(*own_profile)(const struct job *job, uint64_t ops, struct error *err);
};

/* Sums over batches. */
struct timing {
    uint64_t iterations, timed_ns, wall_ns, pauses, allocations, allocated_bytes;
    uint64_t warm_up_ops; /* that ran in the same process, and were not kept */
    double best_ns;       /* an op, in the fastest batch */
};

/* Stays in place while it is open. Others than its type only read it. */
struct target {
    const struct target_type *type;
    struct job job;
    struct launch launch;
    struct supervision supervision;
    void *state; /* the type's */

    pid_t pid;               /* with a harness: the process, which leads its group; else 0 */
    struct wire_hello hello; /* with a harness */
    struct result latest;    /* the units of the last batch */
    struct result result;    /* their means over the batches that were kept */
    struct timing timing;    /* of those batches */
    uint64_t call_ns;        /* how long the last target_run took */
    bool skipped;            /* a failure was the benchmark's own request to be skipped */
};

/*
 * These fail with the cause as users should read it: a crash, an exit, -timeout, an interrupt or
 * the benchmark's own message. After a failure only target_close is of use.
 */

/* Copies the job and the launch, which may be NULL. Close the target even if this fails. */
bool target_open(struct target *target, const struct job *job, const struct launch *launch,
                 struct error *err);
/* Runs one batch, with these WIRE_RUN_ flags and the observers'. It may have other `iterations`. */
bool target_run(struct target *target, uint64_t ops, uint32_t flags, struct wire_batch *batch,
                struct error *err);
/* After each batch but an instrument's probes: says whether it is part of the result. */
void target_record(struct target *target, const struct wire_batch *batch, bool kept);
/* Runs batches for that long, none of which is part of the result. */
bool target_warm_up(struct target *target, struct benchtime benchtime, struct error *err);
/* Runs and records batches for that long, after a warm-up that finds their size. */
bool target_measure(struct target *target, struct benchtime benchtime, struct error *err);
/* Lets it end. Sets the iterations, and adds units and notes, unless `result` is NULL. */
bool target_finish(struct target *target, struct result *result, struct error *err);
/* Kills what still runs. Accepts a zeroed target, and leaves `timing` and `skipped` to read. */
void target_close(struct target *target);

/* All of the above as an extra pass, for the observers' sake. */
bool target_pass(const struct job *job, struct launch launch, struct benchtime benchtime,
                 struct error *err);

/* Moves its first thread, and the processes that it starts from now on, to these CPUs. */
void target_confine(struct target *target, const cpu_set_t *cpus);
/* Stops or continues all threads and children of a process that waits between batches. */
void target_freeze(const struct target *target, bool frozen);

/* For a type: gives a process to the observers. It fits `before_exec` in struct spawn. */
bool target_attach(void *target, pid_t pid, struct error *err);
/* For a type with a harness: tells the observers that `pid` and `hello` are set. */
bool target_greeted(struct target *target, struct error *err);
/* For a type: these words, with the job's CPUs and observers. `env` is filled. */
struct spawn target_spawn(struct target *target, char *const *argv, struct strings *env);
