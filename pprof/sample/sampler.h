/*
 * Samples the stacks of other processes into a profile:
 *
 *   sampler_new, then for each run: sampler_attach, sampler_poll..., sampler_keep, sampler_commit,
 *   sampler_detach; then sampler_finish.
 *
 * The profile's types are samples/count, then cpu/nanoseconds or EVENT/count. Time in the kernel,
 * where it may be sampled, is a leaf KERNEL_FRAME; a stack that was cut has the root CUT_FRAME.
 */
#pragma once

#include "pprof/profile.h"
#include "pprof/sample/gaps.h"
#include "pprof/sample/unwind.h"

#include <sched.h>
#include <sys/types.h>

#define KERNEL_FRAME "[kernel]"

enum { DEFAULT_SAMPLE_HZ = 1000 };

struct sampling {
    const char *event;     /* NULL: cycles with a PMU, else cpu-clock */
    uint64_t hz;           /* 0: DEFAULT_SAMPLE_HZ */
    const cpu_set_t *cpus; /* they choose a hybrid CPU's core type; NULL: our own */
    bool rate_is_fixed;    /* no flag sets it, so warnings advise no other */
};

struct sampler;

/* Fails, before anything runs, if this machine cannot sample that event at that rate. */
struct sampler *sampler_new(const struct sampling *sampling, struct error *err);
/*
 * Where perf_event is refused: a sampler of CPU time that attaches to nothing, and is given its
 * snapshots with sampler_add. `source` says in the profile what takes them.
 */
struct sampler *sampler_new_fed(const char *source, uint64_t period_ns);
void sampler_free(struct sampler *sampler);

enum attach_time {
    ATTACH_BEFORE_EXEC, /* a child that waits before its exec, where sampling starts */
    ATTACH_RUNNING,     /* sampling starts now, on all of its threads */
};

/*
 * Follows the process and the threads and children that it makes, on these CPUs and on those that
 * it may use now. May be called for several.
 */
bool sampler_attach(struct sampler *sampler, pid_t pid, enum attach_time when,
                    const cpu_set_t *cpus, struct error *err);
/* Stops sampling all of them, and drops what was not committed. */
void sampler_detach(struct sampler *sampler);

/* Narrows what is sampled, until sampler_detach. */
struct sample_filter {
    /* Whether a thread's sample at that time is left out. */
    bool (*rejects)(void *context, pid_t tid, uint64_t time_ns);
    void *context;
    /* The code that calls the measured code. Its frames, and the time in calls to it, go. */
    uint64_t harness_start, harness_end;
};

void sampler_set_filter(struct sampler *sampler, const struct sample_filter *filter);
void sampler_add(struct sampler *sampler, const struct snapshot *snapshot);
void sampler_add_lost(struct sampler *sampler, uint64_t count);

/* Takes in new samples. Call it every few milliseconds, from any one thread at a time. */
void sampler_poll(struct sampler *sampler);
/* Polls, then keeps or drops the samples since the last call of either. */
void sampler_keep(struct sampler *sampler);
void sampler_drop(struct sampler *sampler);

/*
 * Symbolizes the kept samples into the profile, under this name as their BENCHMARK_LABEL, and
 * records the iterations and time that they stand for. This is slow: call it between measurements.
 */
void sampler_commit(struct sampler *sampler, const char *benchmark, uint64_t iterations,
                    uint64_t duration_ns);

/*
 * Hands over the profile, after which only sampler_free is of use. Adds a sentence to `warnings`
 * and to the profile's comments for each gap in it, such as lost, throttled and truncated samples.
 */
struct profile *sampler_finish(struct sampler *sampler, struct strings *warnings);
