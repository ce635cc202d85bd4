/* The supervisor's side of a worker's sample log. */
#pragma once

#include "harness/sample_log.h"
#include "pprof/sample/sampler.h"

/* Starts zeroed. */
struct shared_log {
    struct sample_log *log;
    size_t lane_count;
    int fd;
};

/* For a worker with that many looping threads, which counts as paused until its first batch. */
bool shared_log_open(struct shared_log *shared, unsigned threads, uint64_t timer_period_ns,
                     struct error *err);
void shared_log_close(struct shared_log *shared);

enum pause_state { WAS_RUNNING, WAS_PAUSED, WAS_FORGOTTEN /* the log has wrapped since */ };

enum pause_state shared_log_state(const struct shared_log *shared, pid_t tid, uint64_t time_ns);

/* Gives the sampler the snapshots that the timer signal has taken since the last call. */
void shared_log_feed(struct shared_log *shared, pid_t pid, struct sampler *sampler);
