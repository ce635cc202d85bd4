/* The benchmarks that this program registered, by their full names. */
#pragma once

#include "cperf.h"

#include <stdbool.h>

struct driver;

struct registry_entry {
    char *name;
    char *params; /* the parts of the name as they were written, each ended by NUL, then "" */
    void (*fn)(cperf_bench *);
    void *arg;
    const char *file, *compiler;
    unsigned traits;
    /* For a case of Google Benchmark; else 0. */
    unsigned threads;    /* each runs as many iterations as the others */
    uint64_t iterations; /* of each thread in every batch, if that is fixed */
    bool manual_time;
    void (*describe)(const struct registry_entry *entry, const struct driver *driver);
};

struct registry {
    struct registry_entry *entries;
    size_t count;
    const char *problem; /* if a registration was wrong, why */
};

/* Registers a copy of the entry, whose name is not copied. */
void registry_add(const struct registry_entry *model);

/* The first cause that either is given becomes the registry's problem. */
void registry_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
void registry_complain(const char *name, const char *why);

/* Makes room for element number `count`. Both end the program if memory has run out. */
void *registry_grown(void *items, size_t count, size_t size);
void *registry_checked(void *memory);

/* Expands the definitions, in source order, before those that were registered at run time. */
const struct registry *registry_build(void);

/* After registry_build: drops the entries that are not wanted. */
void registry_keep(bool (*wanted)(const struct registry_entry *entry));

/* NULL if there is none. The name may lack "Benchmark". */
const struct registry_entry *registry_find(const struct registry *from, const char *name);

/* NULL if the name has no such key. */
const char *entry_param(const struct registry_entry *entry, const char *key);

/* The length of a character that benchfmt's readers take for white space; else 0. */
size_t blank_length(const char *at);
