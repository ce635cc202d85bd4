/* The events that are particular to a CPU model, through libpfm4, which starts on first use. */
#pragma once

#include "counters/pmu/catalog.h"

/* Sets the type, the configs and the exclusions. On failure the error is libpfm4's own words. */
bool libpfm_encode(const char *name, struct perf_event_attr *attr, struct error *err);

/* Visits each EVENT and EVENT:UMASK of this CPU that can be encoded. */
void libpfm_visit(event_visitor *visit, void *context);

/* libpfm4's name for this CPU, or NULL if it has none. It says nothing of the kernel's PMU. */
const char *libpfm_cpu(void);
