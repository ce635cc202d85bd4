/* Turns the results of other harnesses into benchfmt. */
#pragma once

#include "base/hash.h"
#include "base/notes.h"
#include "benchfmt/result.h"

#include <jansson.h>

#define IMPORT_LIMIT ((size_t)256 << 20) /* bytes in one file */

/* Set the first three, and zero the rest. */
struct import {
    uint64_t cpus;        /* for the "-N" of names, which 0 and 1 leave out */
    uint64_t epochs;      /* Criterion: lines for each benchmark; 0 for one a sample */
    const char *baseline; /* Criterion: the saved run to read */

    struct buffer lines;
    struct notes notes; /* what was left out or changed, and why */
    struct hash names;  /* the name given to each benchmark, by its identity */
    struct hash uses;   /* how many benchmarks came to each name */
};

/* Each adds lines and notes. Input without results is not an error here. */
bool import_libtest(struct import *import, const char *data, size_t size, struct error *err);
bool import_gbench(struct import *import, const char *data, size_t size, struct error *err);
bool import_hyperfine(struct import *import, const char *data, size_t size, struct error *err);
/* One benchmark, from the contents of its benchmark.json and sample.json. */
bool import_criterion(struct import *import, const char *directory, const struct buffer *benchmark,
                      const struct buffer *sample, struct error *err);
/* Every benchmark under the directory. */
bool import_criterion_tree(struct import *import, const char *directory, struct error *err);

void import_free(struct import *import);

/* The rest is for the importers. */

/*
 * The benchmark's name in benchfmt. Those of different `scope` or `name` never share one, as they
 * would pass for samples of one benchmark. The first to ask gets the plain name, so ask for one
 * that failed too: the next must not take its place.
 */
const char *import_name(struct import *import, const char *scope, const char *name);

/* Adds a line for the result, which has no name yet, and frees it. */
void import_add(struct import *import, const char *scope, const char *name, struct result *result);
/* Says that one run of it failed. */
void import_failure(struct import *import, const char *scope, const char *name);

void import_note(struct import *import, const char *format, ...) PRINTF_LIKE(2);

/* Nanoseconds in "us", "ms" and the like; 0 for anything else. */
double nanoseconds_in(const char *unit);

/* A count of iterations from any number: at least 1. */
uint64_t iterations_from(double number);

/* Parses JSON, with every number as a real. */
json_t *import_json(const char *data, size_t size, struct error *err);
/* A member of an object; 0 or "" if it has none of that type. */
double number_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);
