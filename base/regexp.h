/* Unanchored, case-sensitive regular expressions over UTF-8, through PCRE2. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct regexp;

/* NULL, with an error that quotes the pattern, if it does not compile. */
struct regexp *regexp_new(const char *pattern, struct error *err);
bool regexp_matches(const struct regexp *regexp, const char *text, size_t length);
void regexp_free(struct regexp *regexp);
