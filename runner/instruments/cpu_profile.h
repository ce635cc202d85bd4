/* Sampled profiles of the timed region. */
#pragma once

#include "pprof/sample/sampler.h"
#include "runner/instruments/instrument.h"

/* Refuses flags that make no sense and a path that cannot be written, before anything runs. */
enum instrument_status cpu_profile_check(const struct profile_options *wanted, struct error *err);

/* Finishes the sampler, prints its warnings and writes its profile. */
bool cpu_profile_write(struct sampler *sampler, const char *path, struct error *err);

/*
 * Profiles one job in a pass of its own that lasts about `ns`, and returns the profile that
 * pprof/sample/sampler.h describes. Where perf_event_open is refused, a timer signal takes its
 * place.
 */
struct profile *cpu_profile_job(const struct job *job, const struct sampling *sampling, uint64_t ns,
                                struct error *err);
