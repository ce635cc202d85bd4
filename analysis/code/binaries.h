/* The files that profiles name, each opened once and checked against its build id. */
#pragma once

#include "pprof/profile.h"
#include "pprof/symbols/object.h"

/* Starts zeroed. */
struct binaries {
    struct strings directories; /* where else to look for a file, by its base name */
    struct object **objects;
    size_t count;
};

enum binary_status {
    BINARY_FOUND,
    BINARY_MISSING,
    BINARY_REFUSED, /* it is another build, or not for x86-64 */
};

/* The object lives as long as `binaries`. The error is set unless it was found. */
enum binary_status binaries_find(struct binaries *binaries, const struct profile_mapping *mapping,
                                 struct object **object, struct error *err);
void binaries_free(struct binaries *binaries);
