/* Turns the results of other harnesses into benchfmt. */
#pragma once

#include "benchfmt/result.h"

#include <jansson.h>

#define IMPORT_LIMIT ((size_t)256 << 20) /* bytes in one file */

/* Set the first three, and zero the rest. */
struct import {
    uint64_t cpus;        /* for the "-N" of names, which 0 and 1 leave out */
    uint64_t epochs;      /* Criterion: lines for each benchmark; 0 for one a sample */
    const char *baseline; /* Criterion: the saved run to read */

    struct buffer lines;
    struct strings notes; /* what was left out or changed, and why */
    json_t *names;        /* the name given to each benchmark, by its identity */
    json_t *uses;         /* how many benchmarks came to each name */
};

/* Each adds lines and notes. Input without results is not an error here. */
bool import_libtest(struct import *import, const char *data, size_t size, struct error *err);
bool import_gbench(struct import *import, const char *data, size_t size, struct error *err);
/* One benchmark, from the contents of its benchmark.json and sample.json. */
bool import_criterion(struct import *import, const struct buffer *benchmark,
                      const struct buffer *sample, struct error *err);
/* Every benchmark under the directory. */
bool import_criterion_tree(struct import *import, const char *directory, struct error *err);

void import_free(struct import *import);

/* The rest is for the importers. */

/*
 * Adds a line for the result, which has no name yet, and frees it. Benchmarks of different `scope`
 * or `name` never share a name in benchfmt, where they would pass for samples of one.
 */
void import_add(struct import *import, const char *scope, const char *name, struct result *result);

/* Nanoseconds in "us", "ms" and the like; 0 for anything else. */
double nanoseconds_in(const char *unit);

/* A count of iterations from any number: at least 1. */
uint64_t iterations_from(double number);

/* Parses JSON, with every number as a real. */
json_t *import_json(const char *data, size_t size, struct error *err);
