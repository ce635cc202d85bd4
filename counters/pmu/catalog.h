/* The event names that cperf knows by itself, which work whatever libpfm4 makes of the CPU. */
#pragma once

#include "base/error.h"

#include <linux/perf_event.h>

enum { MAX_EVENT_NAME = 255 };

/* Both strings last for the call alone. */
typedef void event_visitor(void *context, const char *name, const char *description);

/* Sets the type and the config of a generic, cache or software event, or of a raw code. */
bool catalog_encode(const char *name, struct perf_event_attr *attr);
void catalog_visit(event_visitor *visit, void *context);

struct event_set {
    const char *name, *events;
};

/* Ends with a zeroed entry. */
extern const struct event_set event_sets[];
