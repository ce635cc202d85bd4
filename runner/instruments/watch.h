/* What `cperf exec` and `cperf http` share: counters and a profile of other programs' processes. */
#pragma once

#include "pprof/sample/sampler.h"
#include "runner/instruments/counting/process.h"

struct watch_options {
    enum process_kind kind;
    const char *name; /* of the result lines, as typed */
    uint64_t count;
    struct counter_options counters;
    struct profile_options profiles;
};

struct watch {
    const struct watch_options *options;
    cpu_set_t cpus; /* where a command may run */
    char *name;     /* as printed */
    struct process_counter *counter;
    struct sampler *sampler; /* NULL without -cpuprofile */
    bool profiled;           /* some run is in the profile */
    struct strings printed;  /* lines other than results */
};

/* Checks the options before anything runs. Close it even after a failure. */
enum instrument_status watch_open(struct watch *watch, const struct watch_options *options,
                                  struct error *err);
void watch_close(struct watch *watch);

/* Starts to count the process and, with `sample`, to profile it. */
bool watch_attach(struct watch *watch, pid_t pid, bool sample, struct error *err);
/* Call it every SAMPLER_POLL_MS while a profile is taken. */
void watch_poll(struct watch *watch);
/* Stops both, after a run of so many operations, and puts its samples in the profile or not. */
void watch_detach(struct watch *watch, const struct process_usage *usage, uint64_t ops,
                  uint64_t duration_ns, bool keep_samples);

/* Names and prints the result, after those of the machine's lines and `comments` that are new. */
bool watch_print(struct watch *watch, const char *comments, struct result *result,
                 struct error *err);

/* Prints "--- FAIL", as `cperf run` does, so that a file of results tells of it. */
void watch_print_failure(const struct watch *watch, const struct error *cause);

/* Writes the profile, if there is one, and prints its warnings. */
bool watch_finish(struct watch *watch, struct error *err);
