/* What adds to a result beyond what its target reports: counters, profiles, -memstats. */
#pragma once

#include "runner/target/target.h"

/* A profile that is ready to be written. */
struct profile_file {
    const char *path;
    struct profile *profile;
};

/*
 * For each job a policy calls `begin`; for each of the job's results `observe`, then the timed
 * pass, then `report` if that passed; and `end` whatever happened. One instrument serves one job
 * at a time, so `cperf ab` has one for each side. Every function may be NULL.
 */
struct instrument {
    void *state;
    /* May narrow the job's CPUs, and with them the default -cpu value. */
    bool (*begin)(void *state, struct job *job, struct error *err);
    /* Adds an observer to the launch of the timed pass. */
    void (*observe)(void *state, struct launch *launch);
    /* The timed pass has ended: runs any passes of its own, and adds units and notes. */
    bool (*report)(void *state, const struct timing *timing, struct result *result,
                   struct error *err);
    void (*end)(void *state);
    /* After the last job: hands over its profile, if it has one. */
    bool (*finish)(void *state, struct profile_file *file, struct notes *notes, struct error *err);
    void (*free)(void *state);
};

enum instrument_status { INSTRUMENT_OK, INSTRUMENT_FAILED, INSTRUMENT_MISUSED };

/* Checks its options before anything runs. Leaves `instrument` zeroed if they ask nothing of it. */
typedef enum instrument_status instrument_maker(const struct run_options *options,
                                                struct instrument *instrument, struct error *err);

instrument_maker counting_instrument, cpu_profile_instrument, heap_instrument;

/* Before there is a job: `room` with the CPU of -pin in it, or NULL without that flag. */
static inline const cpu_set_t *pinned_cpus(const struct run_options *options, cpu_set_t *room)
{
    if (options->pin == NOT_PINNED)
        return NULL;
    CPU_ZERO(room);
    CPU_SET((size_t)options->pin, room);
    return room;
}

enum { MAX_INSTRUMENTS = 3 };

/* All that the options ask for. Each function calls its namesake in each instrument. */
struct instruments {
    struct instrument items[MAX_INSTRUMENTS];
};

enum instrument_status instruments_make(struct instruments *all, const struct run_options *options,
                                        struct error *err);
bool instruments_begin(const struct instruments *all, struct job *job, struct error *err);
struct launch instruments_observe(const struct instruments *all);
bool instruments_report(const struct instruments *all, const struct timing *timing,
                        struct result *result, struct error *err);
void instruments_end(const struct instruments *all);
/* The caller frees the profiles, after a failure too: one that fails does not cost the others. */
bool instruments_finish(const struct instruments *all, struct profile_file files[MAX_INSTRUMENTS],
                        struct notes *notes, struct error *err);
void instruments_free(struct instruments *all);
