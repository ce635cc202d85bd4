/* Two pprof files as the sides of a comparison. */
#pragma once

#include "analysis/code/side.h"
#include "analysis/compare/paired.h"
#include "runner/ab/options.h"
#include "runner/instruments/instrument.h"

/* Starts zeroed. */
struct saved_profiles {
    struct saved_profile {
        const char *path;
        struct profile *profile;
        enum { SAVED_SAMPLES, SAVED_COUNTS, SAVED_HEAP } content;
        struct strings labels; /* of its benchmarks that -bench picks; none if it names none */
    } sides[SIDES];
    /* A benchmark's label on each side; NULL stands for the whole profile. */
    struct label_pair {
        const char *of[SIDES];
    } * pairs;
    size_t pair_count;
};

bool is_named_as_profile(const char *path);
/* Whether some file is neither a program nor a source, and so can only be meant as a profile. */
bool sides_are_profiles(const struct side_options *sides);

/* Reads both, pairs their benchmarks, and tells `binaries` where to look. Close it in any case. */
enum instrument_status saved_profiles_open(struct saved_profiles *saved,
                                           const struct ab_options *options,
                                           struct binaries *binaries, struct error *err);
/* Fills a zeroed comparison with one pair of results, and gives the profiles that go with it. */
void saved_profiles_compare(const struct saved_profiles *saved, size_t index,
                            struct comparison *comparison, struct side_profiles profiles[SIDES],
                            struct strings *notes);
void saved_profiles_close(struct saved_profiles *saved);
