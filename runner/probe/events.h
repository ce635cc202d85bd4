/* Lists event names, and tries whether each opens here. */
#pragma once

#include "analysis/capabilities.h"
#include "base/regexp.h"

/* A filter of names that ignores case, or NULL. */
struct regexp *event_filter_new(const char *pattern, struct error *err);

/* Adds the events that match. Fails if none does, with names near the `pattern`. */
bool event_catalog_probe(struct regexp *filter, const char *pattern, struct event_catalog *catalog,
                         struct error *err);
void event_catalog_free(struct event_catalog *catalog);
