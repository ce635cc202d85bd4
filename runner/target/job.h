/* One benchmark of one program at one -cpu value: what a worker is started for. */
#pragma once

#include "runner/target/options.h"
#include "runner/target/program.h"

#include <sched.h>

struct job {
    const struct program *program;
    const struct benchmark *benchmark;
    const struct run_options *options;
    unsigned threads; /* the -cpu value */
    cpu_set_t cpus;   /* where its workers may run */
};

/* For the -cpu value at this index, which is 0 where there are none. */
struct job job_make(const struct program *program, const struct benchmark *benchmark,
                    const struct run_options *options, size_t cpu_index);

/* The name as printed, with its "-N". The caller frees it. */
char *job_name(const struct job *job);

/* How many threads run the loop. */
unsigned job_threads(const struct job *job);

/* -benchtime and -count, or what a Google Benchmark suite asks for in their place. */
struct benchtime job_benchtime(const struct job *job);
uint64_t job_count(const struct job *job);

/* Whether a batch's timed_ns is the benchmark's own figure, and no clock's. */
bool job_has_manual_time(const struct job *job);
/* Whether every batch has the same number of ops, however many are asked for. */
bool job_has_fixed_batch(const struct job *job);
