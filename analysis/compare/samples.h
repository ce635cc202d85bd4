/* Gathers the measurements of benchfmt files into cells, by table, unit, row and column. */
#pragma once

#include "analysis/compare/filter.h"
#include "analysis/compare/projection.h"
#include "base/hash.h"
#include "benchfmt/units.h"
#include "stats/limit.h"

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
struct file_origin {
    const char *path;
    const char *values[ORIGIN_KEYS];
};

/* Tuples of the three projections, and a tidied unit. The tables of a group differ only by unit. */
struct address {
    const struct atom *group, *unit, *row, *column;
};

/* A unit as files write it. */
struct spelling {
    const char *text;
    char *tidy;
    double factor;
    bool is_failures;
    const struct atom *atom; /* NULL until a measurement is kept: units sort by that moment */
    const char *source;      /* in the file that is being read */
    struct spelling *next;   /* what followed it last, and so mostly follows again */
    struct sample *latest;   /* where its last measurement went, and so mostly the next */
};

struct sample {
    struct address address;
    double *values;
    size_t count;
    double iterations;                /* of all its lines together */
    const struct spelling *spelling;  /* of the first value */
    const struct file_origin *origin; /* of the first value */
    /* What counted it, from `# source UNIT: WORD`, and another if its values disagree; or NULL. */
    const char *source, *other_source;
    const struct atom *residue; /* of the first value */
    struct strings varying;     /* the residue's keys in which its values differ */
};

/* A sign that a file lacks results which it should have. */
struct lost_result {
    const char *label; /* of the file */
    char *text;        /* "new.txt:11: BenchmarkPut failed" */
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
    struct hash facts;     /* see unit_facts_add */
    struct hash spellings; /* by their texts */
    struct hash all;       /* struct sample, by address */
    size_t count;
    /* struct failure_rates, by an address without a unit. A filter on units does not hide them. */
    struct hash failure_rates;
    struct lost_result *lost; /* the first few of each file */
    size_t lost_count;
    bool all_lost;           /* that is why the latest file could not be read */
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
