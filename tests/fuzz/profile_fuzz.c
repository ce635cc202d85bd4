/* A pprof profile: read, written, read again and explained. */
#include "pprof/proto.h"
#include "tests/fuzz/explaining.h"

static void check_round_trip(const struct profile *profile)
{
    struct buffer bytes = {0};
    struct error err;
    REQUIRE(profile_encode(profile, &bytes, &err));
    struct profile *again = profile_decode(bytes.data, bytes.size, &err);
    REQUIRE(again && again->sample_count == profile->sample_count);
    for (size_t i = 0; i < profile->sample_count; i++)
        REQUIRE(again->samples[i]->values[0] == profile->samples[i]->values[0]);
    profile_free(again);
    buffer_free(&bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    struct profile *profile = profile_decode(data, size, &err);
    if (!profile)
        return 0;
    check_round_trip(profile);
    /* An input must not choose which files are opened. */
    for (size_t i = 0; i < profile->mapping_count; i++)
        profile->mappings[i]->path = "";
    struct binaries binaries = {0};
    struct side_profiles sides[SIDES] = {
        {.samples = profile, .benchmark = "BenchmarkSum"},
        {.counts = profile, .samples = profile, .heap = profile},
    };
    explain_in_every_format(sides, &binaries, 200);
    binaries_free(&binaries);
    profile_free(profile);
    return 0;
}
