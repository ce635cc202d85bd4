/* Samples arranged as benchstat's tables, with their statistics and footnotes. */
#pragma once

#include "analysis/compare/samples.h"
#include "stats/median.h"

struct cell {
    const struct sample *sample;
    size_t column;
    struct summary summary;
    struct strings notes;
    /* The row's cell in the first column, unless that is absent or this one. The rest need it. */
    const struct cell *base;
    double p; /* 0 for an exact unit */
    bool significant;
    bool too_few; /* no change could be significant with these samples */
    struct strings change_notes;
};

struct table_row {
    const struct atom *tuple;
    struct cell *cells; /* those that exist, from left to right */
    size_t count;
};

struct table_column {
    const struct atom *tuple;
    double geomean, ratio; /* NaN if there is none */
    struct strings notes;
};

struct table {
    const struct atom *group;
    const char *unit;
    bool exact;
    struct table_row *rows; /* by the index of their tuples, as are the columns */
    size_t row_count;
    struct table_column *columns;
    size_t column_count;
};

struct tables {
    const struct samples *samples;
    double alpha, confidence;
    struct table *items; /* by group, then by unit */
    size_t count;
    struct cell *cells;
    size_t cell_count;
};

/* Sorts the samples, which must outlive the tables and take no more files. */
struct tables *tables_new(struct samples *samples, double alpha, double confidence);
void tables_free(struct tables *tables);

/* Tables that differ only by unit, and the columns that each of their rows should have. */
struct table_group {
    const struct table *first, *end;
    const struct atom *columns[COLUMNS_LIMIT]; /* the first is the base */
    size_t column_count;
};

/* Steps on from a group, or from a zeroed one to the first. False after the last. */
bool tables_next_group(const struct tables *tables, struct table_group *group);

/* Each of these is NULL if there is none, and the last two accept NULL, so that they chain. */
const struct table *tables_find(const struct tables *tables, const struct atom *group,
                                const char *unit);
const struct table_row *table_find_row(const struct table *table, const struct atom *tuple);
const struct cell *row_find_cell(const struct table_row *row, const struct atom *column);

/* Whether the cell's counts and its base's are from two sources; if so, `sources` names them. */
bool cell_mixes_sources(const struct cell *cell, const char *sources[2]);

/* What a sentence calls a row, or one comparison in it, among all tables. The caller frees it. */
char *row_name(const struct tables *tables, const struct table_row *row);
char *cell_name(const struct tables *tables, const struct cell *cell);
