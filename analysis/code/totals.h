/* The part of a profile that belongs to one benchmark. */
#pragma once

#include "pprof/profile.h"

/* 0 for the type -1, and for the negative values of a difference of profiles. */
double sample_value(const struct profile_sample *sample, int type);

/* Whether a sample belongs to the benchmark, which may be NULL for all. */
bool sample_is_of(const struct profile_sample *sample, const char *benchmark);
/* The iterations that those samples stand for, or 0 if the profile does not say. */
double iterations_of(const struct profile *profile, const char *benchmark);
/* The sum of their values of one type. */
double total_of(const struct profile *profile, const char *benchmark, int type);
