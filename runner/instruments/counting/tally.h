/* The counts of one result line, as its passes bring them in. */
#pragma once

#include "counters/pmu/edges.h"
#include "counters/pmu/plan.h"
#include "runner/instruments/instrument.h"
#include "runner/instruments/trace/pass.h"

#define NO_GROUP SIZE_MAX

struct count {
    enum { COUNT_PENDING, COUNT_TAKEN, COUNT_LEFT_OUT } state;
    double per_op;
};

/* Starts zeroed. */
struct tally {
    struct event_list events;
    bool asked; /* else the events are only the default ones, which get no stand-ins */
    enum counter_source source;
    const char *without_tracer; /* if not NULL, why it cannot serve */
    const char *only_tracer;    /* if not NULL, why nothing else can */
    const char *unit_prefix;    /* may be NULL */
    const struct pmu *pmu;      /* that the plan is for */
    struct plan plan;
    struct count counts[MAX_COUNTERS]; /* one for each of the plan's counters */
    unsigned misses;                   /* of the group that is being counted */
    struct notes plan_notes, notes;    /* on every line of this plan, and on this one */
};

/* Reads the options. Touches no PMU. */
bool tally_init(struct tally *tally, const struct counter_options *options, struct error *err);
void tally_free(struct tally *tally);

/*
 * The PMU to count with on these CPUs: on a hybrid CPU, of all their core types or of the fastest.
 * It is probed only if the options call for one.
 */
const struct pmu *tally_find_pmu(const struct tally *tally, const cpu_set_t *cpus, bool all_types);

/* Plans for this PMU, and notes what cannot be had. Fails if -counter-source pmu cannot be met. */
bool tally_plan(struct tally *tally, const struct pmu *pmu, struct error *err);

/* Forgets the counts, for the next line. */
void tally_restart(struct tally *tally);

bool tally_awaits(const struct tally *tally, enum origin origin);
/* The first group that has yet to be counted, or NO_GROUP. */
size_t tally_next_group(const struct tally *tally);
/* Whether anything awaits a run on the real CPU. */
bool tally_wants_run(const struct tally *tally);
/* Whether this generic hardware event awaits the tracer. */
bool tally_awaits_traced(const struct tally *tally, uint64_t config);

void tally_take_group(struct tally *tally, size_t group, const struct amounts *per_op);
void tally_take_usage(struct tally *tally, const struct amounts *per_op, double clock_ghz);
void tally_take_traced(struct tally *tally, const struct trace_result *per_op);

/* The group was not on the PMU for a whole pass. It is tried again, then split, then left out. */
void tally_miss_group(struct tally *tally, size_t group);
/* The group did not open, with this errno. getrusage takes over what it can. */
void tally_refuse_group(struct tally *tally, size_t group, int errnum);

/* No group can be counted for this line. Here too getrusage takes over what it can. */
void tally_forgo_groups(struct tally *tally, const char *why);
/* Leaves out, with a note, all that awaits the tracer. */
void tally_drop_traced(struct tally *tally, const char *why);

/* Sets a unit for each count that was taken, and adds the notes. */
void tally_report(const struct tally *tally, struct result *result);
