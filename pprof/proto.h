/* Profiles as profile.proto, the format of pprof. */
#pragma once

#include "pprof/profile.h"

#define ITERATIONS_COMMENT "# iterations "

/* The most bytes of a profile, before and after gzip is undone. */
enum { PROFILE_MAX_BYTES = 256 << 20 };

/* Appends the profile, gzipped. */
bool profile_encode(const struct profile *profile, struct buffer *out, struct error *err);
/* Replaces the file whole or not at all. */
bool profile_write(const struct profile *profile, const char *path, struct error *err);

/* Takes any tool's profile, gzipped or not. NULL if it is not a valid one. */
struct profile *profile_decode(const void *data, size_t size, struct error *err);
struct profile *profile_read(const char *path, struct error *err);
