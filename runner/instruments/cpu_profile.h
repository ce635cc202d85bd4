/* Sampled profiles of the timed region. */
#pragma once

#include "pprof/sample/sampler.h"
#include "runner/instruments/instrument.h"

/*
 * Profiles one job in a pass of its own of about that length, and returns the profile that
 * pprof/sample/sampler.h describes. Where perf_event_open is refused, a timer signal takes its
 * place. A target that profiles itself does so in its own way, sized by an earlier `timing`.
 * `warnings` gets a sentence for each gap in the samples.
 */
struct profile *cpu_profile_job(const struct job *job, const struct timing *timing,
                                const struct sampling *sampling, struct benchtime benchtime,
                                struct strings *warnings, struct error *err);
