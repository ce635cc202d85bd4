/* What on this machine will make measurements vary. */
#pragma once

#include "base/error.h"

enum noise_level { NOISE_UNKNOWN, NOISE_QUIET, NOISE_NOISY };

struct noise_source {
    const char *name;
    /* Unless the level is unknown, says what it found; if noisy, also the remedy. */
    enum noise_level (*check)(struct error *finding);
};

/* Ends with a zeroed entry. */
extern const struct noise_source noise_sources[];
