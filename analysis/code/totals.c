/* Sums over samples. */
#include "analysis/code/totals.h"

#include <string.h>

bool sample_is_of(const struct profile_sample *sample, const char *benchmark)
{
    const char *label = benchmark ? profile_sample_label(sample, BENCHMARK_LABEL) : NULL;
    return !benchmark || (label && strcmp(label, benchmark) == 0);
}

double iterations_of(const struct profile *profile, const char *benchmark)
{
    if (benchmark)
        return (double)profile_iterations(profile, benchmark);
    return profile->benchmark_count == 1 ? (double)profile->benchmarks->iterations : 0;
}

double sample_value(const struct profile_sample *sample, int type)
{
    return type < 0 || sample->values[type] < 0 ? 0 : (double)sample->values[type];
}

double total_of(const struct profile *profile, const char *benchmark, int type)
{
    double total = 0;
    for (size_t i = 0; i < profile->sample_count; i++)
        if (sample_is_of(profile->samples[i], benchmark))
            total += sample_value(profile->samples[i], type);
    return total;
}
