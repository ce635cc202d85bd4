/* Whether short pairs tell the same change as pairs that run for the whole horizon. */
#pragma once

#include "stats/paired.h"

/*
 * With one long pair: whether it differs enough from the short ones to earn a second. With two:
 * whether both do, the same way, by more than the short ones' spread can explain.
 */
bool horizon_departs(const struct value_pair *short_pairs, size_t short_count,
                     const struct value_pair *long_pairs, size_t long_count);
