/* The table that Google Benchmark prints on a terminal. */
#pragma once

#include "benchfmt/import/import.h"

/* The key under which an entry says why it has no time to give. */
#define GBENCH_UNUSABLE "unusable"

/*
 * Returns an array with an object for each run of a program: its "executable" and its "benchmarks".
 * These are entries as in the JSON format, with a blank before each counter's key.
 */
json_t *gbench_console_parse(struct import *import, const char *data, size_t size,
                             struct error *err);
