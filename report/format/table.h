/* The one description of a table, which every format lays out in its own way. */
#pragma once

#include "base/buffer.h"

enum column_kind {
    COLUMN_TEXT,     /* aligned left; a cell's detail follows in brackets */
    COLUMN_NUMBER,   /* the same, aligned right */
    COLUMN_ESTIMATE, /* aligned right; the detail follows a "±" */
};

struct report_column {
    enum column_kind kind;
    char *title;
    const char *detail_title; /* static; needed where details get a column of their own */
    bool starts_group;        /* the group reaches to the next column that starts one */
    struct strings group;     /* then its headings, one for each of the table's levels */
};

struct report_cell {
    size_t row, column;
    char *text, *detail;         /* the detail may be NULL */
    const struct strings *notes; /* borrowed footnotes, or NULL */
    char *marks;                 /* from table_mark_footnotes: "¹ ³", or NULL */
    bool strong;                 /* emphasized, where the format can */
    bool left;                   /* aligned left, whatever the column's kind */
};

/* Starts zeroed. Add the columns, then the cells row by row; document_table frees it. */
struct report_table {
    struct strings caption; /* "key: value" lines that say what the table is about */
    size_t levels;          /* of headings above the titles */
    bool at_margin; /* text does not indent it, so that scripts can match a row by its start */
    struct report_column *columns;
    size_t column_count;
    struct report_cell *cells; /* in reading order; one that is absent is blank */
    size_t cell_count, row_count;
    size_t next_column;       /* where the next cell goes; raise it to leave cells out */
    struct strings footnotes; /* from table_mark_footnotes: "¹ text" */
};

/* What these return is good until the next one is added. */
struct report_column *table_add_column(struct report_table *table, enum column_kind kind,
                                       const char *format, ...) PRINTF_LIKE(3);
struct report_cell *table_add_cell(struct report_table *table, const char *format, ...)
    PRINTF_LIKE(2);
void table_end_row(struct report_table *table);
void table_free(struct report_table *table);

/* The rest is for formats. */

static inline bool table_cell_is_at(const struct report_table *table, size_t index, size_t row,
                                    size_t column)
{
    return index < table->cell_count && table->cells[index].row == row &&
           table->cells[index].column == column;
}

/* Whether the first column labels the rows, and the others stand in groups. */
static inline bool table_has_groups(const struct report_table *table)
{
    return table->column_count > 1 && table->columns[1].starts_group;
}

/* Numbers the cells' notes. */
void table_mark_footnotes(struct report_table *table);

/*
 * A column's title for a format with one row of them, for the caller to free. A group's headings
 * replace the title of its first column, which all groups share and which moves to the corner.
 */
char *table_single_title(const struct report_table *table, size_t column);
