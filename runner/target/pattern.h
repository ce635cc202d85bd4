/* Go's -bench patterns: alternatives divided by |, each a regexp for each part of the name. */
#pragma once

#include "base/error.h"

struct pattern;

struct pattern *pattern_new(const char *text, struct error *err);
void pattern_free(struct pattern *pattern);

/* The text of a pattern for this name, for the caller to free. */
char *pattern_exact(const char *name);

/* The name has "Benchmark" and no "-N". It may have more parts than the pattern, but not fewer. */
bool pattern_match(const struct pattern *pattern, const char *name, bool *matches,
                   struct error *err);
