/* Gathers the measurements of benchfmt files into cells, by table, unit, row and column. */
#pragma once

#include "analysis/compare/filter.h"
#include "analysis/compare/projection.h"
#include "benchfmt/units.h"

enum { COLUMNS_LIMIT = 1000, UNITS_LIMIT = 1000, GROUPS_LIMIT = 100000, PROBLEMS_KEPT = 1000 };

/* The `# key: value` lines that say what made a result. */
enum origin_key {
    ORIGIN_BUILD_ID,
    ORIGIN_COMPILER,
    ORIGIN_FLAGS,
    ORIGIN_ALLOCATOR,
    ORIGIN_KERNEL,
    ORIGIN_KEYS
};
extern const char *const origin_keys[ORIGIN_KEYS];

/* Equal strings are equal pointers. NULL is unknown. */
struct origin {
    const char *path;
    const char *values[ORIGIN_KEYS];
};

/* Tuples of the three projections, and a tidied unit. The tables of a group differ only by unit. */
struct address {
    const struct atom *group, *unit, *row, *column;
};

struct sample {
    struct address address;
    double *values;
    size_t count;
    const struct origin *origin; /* of the first value */
    /* What counted it, from `# source UNIT: WORD`, and another if its values disagree; or NULL. */
    const char *source, *other_source;
    const struct atom *residue; /* of the first value */
    struct strings varying;     /* the residue's keys in which its values differ */
    UT_hash_handle hh;
};

/* As given to the flags of these names. */
struct arrangement {
    const char *table, *row, *col, *ignore, *filter;
};

struct samples {
    struct projection groups, rows, columns, ignored;
    struct projection residue; /* what of config and name no flag mentions */
    struct strings named;
    const char *ignore; /* borrowed from the arrangement */
    struct filter *filter;
    struct atoms units, texts, origins;
    struct unit_facts *facts;
    struct sample *first;    /* a uthash map */
    struct strings problems; /* the first few, as "file:line: text" */
    size_t problem_count;
};

/* Fails, naming the flag, for a projection or filter that does not parse. */
struct samples *samples_new(const struct arrangement *arrangement, struct error *err);
void samples_free(struct samples *samples);

/* Adds a file, or standard input for "-". One with no result at all is an error. */
bool samples_read(struct samples *samples, const char *path, const char *label, struct error *err);
/* The same for bytes in memory. */
bool samples_parse(struct samples *samples, const char *data, size_t size, const char *label,
                   struct error *err);
