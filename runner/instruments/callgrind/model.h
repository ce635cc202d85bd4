/* The callgrind pass: counts that stand in for a PMU's, and the exact profile. */
#pragma once

#include "pprof/exact.h"
#include "runner/instruments/callgrind/command.h"
#include "runner/instruments/instrument.h"

struct profile;

struct model;

/*
 * `misses` asks for the branch and cache models too, which are slower. If the options ask for
 * -countprofile, the model gathers it as it counts; NULL if that file cannot be written.
 */
struct model *model_new(const struct run_options *options, bool misses, struct error *err);
void model_free(struct model *model);

/*
 * The counts for the job's next result line, whose timed pass gave `timing`. Runs callgrind when
 * no batch is left for the line, and adds a note if the job diverged. A failure is no failure of
 * the benchmark: the error says why there are no counts.
 */
bool model_count(struct model *model, const struct job *job, const struct timing *timing,
                 struct model_counts *counts, struct notes *notes, struct error *err);
/* Call after each job's last line. */
void model_end_job(struct model *model);
/* After the last job: hands over -countprofile, if it was asked for. */
bool model_finish(struct model *model, struct profile_file *file, struct notes *notes,
                  struct error *err);

/* Such as "valgrind-3.19.0" once a pass has run; else NULL. */
const char *model_version(const struct model *model);

/*
 * One job's exact profile, as -countprofile would hold it, for the caller to free; or NULL.
 * `timing` is any native run of the job. It only sizes the pass.
 */
struct profile *model_profile(const struct job *job, const struct timing *timing,
                              struct model_counts *counts, struct error *err);
