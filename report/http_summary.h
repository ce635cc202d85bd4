/* A run of requests for people to read, laid out as hey does. */
#pragma once

#include "analysis/http/totals.h"

void http_summary(const struct http_totals *totals, struct buffer *out);
