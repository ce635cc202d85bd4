/* Benchmark names: "Sum/n=10/simd-8" has a base, parts after slashes, and a count of CPUs. */
#pragma once

#include "base/buffer.h"

/* The length of the name without its "-N". */
size_t name_stem_length(const char *name);

/* The length of what precedes the first slash or, without one, the "-N". */
size_t name_base_length(const char *name);

/* Appends "Benchmark" and the text, cleaned as a field, with a capital first letter. */
void name_put(struct buffer *out, const char *text);
/* Appends text as one field of a line: white space becomes "_", and unprintables "\x1b". */
void field_clean(struct buffer *out, const char *text);
