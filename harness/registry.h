/* The benchmarks that this program registered, by their full names. */
#pragma once

#include "cperf.h"

struct registry_entry {
    char *name;
    char *params; /* the parts of the name as they were written, each ended by NUL, then "" */
    void (*fn)(cperf_bench *);
    void *arg;
    const char *file, *compiler;
    unsigned traits;
};

struct registry {
    struct registry_entry *entries;
    size_t count;
    const char *problem; /* if a registration was wrong, why */
};

/* Expands the definitions, in source order, before those that were registered at run time. */
const struct registry *registry_build(void);

/* NULL if there is none. The name may lack "Benchmark". */
const struct registry_entry *registry_find(const struct registry *from, const char *name);

/* NULL if the name has no such key. */
const char *entry_param(const struct registry_entry *entry, const char *key);

/* The length of a character that benchfmt's readers take for white space; else 0. */
size_t blank_length(const char *at);
