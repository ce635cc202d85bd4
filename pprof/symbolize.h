/* From code addresses to a profile's locations, and back. */
#pragma once

#include "pprof/profile.h"
#include "pprof/symbols/code_map.h"

/*
 * The location of an address, with its mapping, functions and lines. For a caller's frame give the
 * return address less one. All of a profile's addresses must come from one code_map.
 */
const struct profile_location *symbolize(struct profile *profile, struct code_address code);

/* A location without an address, for a frame such as "[kernel]". */
const struct profile_location *symbolize_name(struct profile *profile, const char *name);

/* The address that a location has in the object of its mapping. */
bool location_in_object(const struct profile_location *location, const struct object *object,
                        uint64_t *address);

/*
 * Adds a sentence for each file or library that has a real share of the values of this type and
 * is stripped, or was built without optimization.
 */
void profile_code_warnings(const struct profile *profile, size_t type, struct strings *warnings);
