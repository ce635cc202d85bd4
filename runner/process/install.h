/* Finds cperf's other files, in the build tree as in an installed one. */
#pragma once

#include "base/error.h"

#define BUILTIN_BENCHMARKS "libexec/cperf/decoders"

/* The path of a file such as "lib/libcperf.a", for the caller to free; NULL if it is missing. */
char *install_path(const char *relative, struct error *err);
