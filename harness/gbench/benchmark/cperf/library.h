/* The part of libcperf.a that benchmark.h is written over. It is no API for other code. */
#ifndef CPERF_BENCHMARK_LIBRARY_H
#define CPERF_BENCHMARK_LIBRARY_H

#include <cperf.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* One thread's run of a benchmark function. */
struct cperf_gbench_thread_ {
    cperf_bench *bench;
    int index, count;
    uint64_t iterations; /* in the batches that are over */
    /* The header adds to these, and the library takes them at the end of each batch. */
    uint64_t overrun;
    double manual_seconds;
    bool has_manual_time;
    bool skipped;
};

enum cperf_gbench_step_ { CPERF_GBENCH_SETUP_, CPERF_GBENCH_BODY_, CPERF_GBENCH_TEARDOWN_ };
enum { CPERF_GBENCH_UNSET_ = -1 };

/* What all cases of a family share. A number that is 0 or unset is left to the flags. */
struct cperf_gbench_settings_ {
    double min_time, min_warmup_time;
    int64_t iterations;
    int repetitions, time_unit, report_aggregates_only, display_aggregates_only, complexity;
    bool real_time, manual_time, process_time, own_statistics;
    double (*complexity_function)(int64_t);
    const char *file, *compiler;
    unsigned traits;
};

struct cperf_gbench_family_ {
    struct cperf_gbench_settings_ settings;
    void *self;
    /* Calls cperf_gbench_case_ for each case. */
    void (*expand)(void *self);
    void (*step)(void *self, size_t arguments, enum cperf_gbench_step_ step,
                 struct cperf_gbench_thread_ *thread);
};

/* The family must stay in place. NULL forgets all families. */
void cperf_gbench_register_(struct cperf_gbench_family_ *family);
void cperf_gbench_case_(const char *family_name, const char *name, size_t arguments, int threads);
/* Makes the program refuse to run, with this cause. */
void cperf_gbench_misuse_(const char *family_name, const char *why);

/* Ends the batch, if one runs. Returns the size of the next, or 0 to leave the loop. */
uint64_t cperf_gbench_next_(struct cperf_gbench_thread_ *thread);
/* The same where a loop starts. */
uint64_t cperf_gbench_begin_(struct cperf_gbench_thread_ *thread);
int64_t cperf_gbench_max_iterations_(struct cperf_gbench_thread_ *thread);
void cperf_gbench_skip_(struct cperf_gbench_thread_ *thread, const char *message, bool is_error);

enum {
    CPERF_GBENCH_RATE_ = 1,
    CPERF_GBENCH_PER_THREAD_ = 2,
    CPERF_GBENCH_TIMES_ITERATIONS_ = 4,
    CPERF_GBENCH_PER_ITERATION_ = 8,
    CPERF_GBENCH_INVERTED_ = 16
};

/* From each thread, when its function has returned. */
void cperf_gbench_counter_(const char *name, double value, unsigned flags);
void cperf_gbench_outcome_(const char *label, int64_t complexity_n);

/* Takes the library's flags and cperf's out of argv. */
void cperf_gbench_initialize_(int *argc, char **argv, void (*print_help)(void));
/* By the name of its environment variable. */
void cperf_gbench_set_flag_(const char *name, const char *value);
void cperf_gbench_context_(const char *key, const char *value);
void cperf_gbench_help_(void);
/* Returns how many cases matched the filter. */
size_t cperf_gbench_run_(void);

enum { CPERF_GBENCH_CACHES_ = 8 };

struct cperf_gbench_machine_ {
    char host[256];
    int cpus, scaling, cache_count, load_count;
    double mhz, load[3];
    struct {
        char type[16];
        int level, size, sharing;
    } caches[CPERF_GBENCH_CACHES_];
};

const struct cperf_gbench_machine_ *cperf_gbench_read_machine_(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
