/* Sets of byte strings, each kept once, so that equal strings are equal pointers. */
#pragma once

#include <stddef.h>
#include <uthash.h>

struct atom {
    UT_hash_handle hh;
    size_t index; /* from 0, in order of arrival until atoms_sort */
    size_t size;
    char bytes[]; /* aligned for pointers, and followed by a NUL */
};

/* Starts zeroed. */
struct atoms {
    struct atom *first;
    size_t count;
};

/* Both add the string if it is new. The atom lives as long as the set. */
const struct atom *atoms_add(struct atoms *atoms, const void *bytes, size_t size);
const struct atom *atoms_add_text(struct atoms *atoms, const char *text);
/* NULL if the set lacks it. */
const struct atom *atoms_find(const struct atoms *atoms, const char *text);

/* Renumbers the atoms. `compare` is as for qsort_r over an array of `struct atom *`. */
void atoms_sort(struct atoms *atoms, int (*compare)(const void *, const void *, void *),
                void *context);
void atoms_free(struct atoms *atoms);
