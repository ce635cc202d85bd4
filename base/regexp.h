/* Unanchored, case-sensitive regular expressions over UTF-8, through PCRE2. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct regexp;

/* NULL, with an error that quotes the pattern, if it does not compile. */
struct regexp *regexp_new(const char *pattern, struct error *err);
/* Fails if PCRE2 gives up, as at its match limit. A stray byte in the text matches nothing. */
bool regexp_match(const struct regexp *regexp, const char *text, size_t length, bool *matches,
                  struct error *err);
void regexp_free(struct regexp *regexp);
