/*
 * Short timed loops that measure the CPU on which they run. Each runs many times, in turns with the
 * others, and its best time counts: an interrupt or a busy neighbour can only add to it.
 */
#pragma once

#include "counters/model/constants.h"

/* Change it with the probes, so that kept results are measured again. */
enum { PROBES_VERSION = 2 };

/* Fills in `cycle_ns` and `costs`. At the deadline, by clock_now, it ends with fewer turns. */
void probe_operations(struct core_constants *constants, uint64_t deadline);
/* Fills in the rest from those and the geometry. */
void probe_memory(struct core_constants *constants, uint64_t deadline);
