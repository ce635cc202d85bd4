/* The passes of `cperf exec`: warm-up, timed runs, further counters, and the timeline. */
#pragma once

#include "runner/instruments/watch.h"

struct exec_options {
    char *const *argv;
    const char *input; /* -stdin */
    struct watch_options watch;
    uint64_t warmup, ops, timeout_ns;
    bool timeline, quiet;
};

/* Prints a result line for each timed run of the command, and stops at the first that fails. */
bool exec_measure(const struct exec_options *options, struct watch *watch, struct error *err);
