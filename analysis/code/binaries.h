/* The files that profiles name, each opened once and checked against its build id. */
#pragma once

#include "base/side.h"
#include "pprof/profile.h"
#include "pprof/symbols/object.h"

/* Starts zeroed. */
struct binaries {
    struct strings directories; /* where else to look for a file that has a build id */
    struct object **objects;
    size_t count;
};

enum binary_status {
    BINARY_FOUND,
    BINARY_MISSING,
    BINARY_REFUSED, /* it is another build, or not for x86-64 */
};

/*
 * For two profiles that were read from `paths`: their files may also lie beside them, or in the
 * current folder. A file without a build id cannot be checked, so this settles its mapping's path,
 * and fails if it could be the other side's.
 */
bool binaries_locate(struct binaries *binaries, struct profile *const profiles[SIDES],
                     char *const paths[SIDES], struct error *err);

/* The object lives as long as `binaries`. The error is set unless it was found. */
enum binary_status binaries_find(struct binaries *binaries, const struct profile_mapping *mapping,
                                 struct object **object, struct error *err);
/* The same for the file at a path, whatever it is; or NULL. */
struct object *binaries_open(struct binaries *binaries, const char *path, struct error *err);
void binaries_free(struct binaries *binaries);
