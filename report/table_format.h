/* Tables as text, CSV and Markdown. The first two are as benchstat prints them. */
#pragma once

#include "analysis/compare/tables.h"
#include "benchfmt/scale.h"

void tables_text(const struct tables *tables, struct buffer *out);
/* CSV has no place for footnotes, so they go to `notes` as lines such as "B6: text". */
void tables_csv(const struct tables *tables, struct buffer *out, struct buffer *notes);
void tables_markdown(const struct tables *tables, struct buffer *out);

/* The rest is what the three formats share. */

/* "key: value" for each key in which table number `index` differs from the one before. */
struct strings table_heading(const struct tables *tables, size_t index);

struct scale row_scale(const struct table *table, const struct table_row *row);
struct number_text cell_range(const struct cell *cell);  /* "2%" */
struct number_text cell_change(const struct cell *cell); /* "-17.20%" or "~" */
struct number_text cell_test(const struct cell *cell);   /* "p=0.002 n=6" */
struct number_text column_change(const struct table_column *column);

/* The footnotes of one table. Starts zeroed. */
struct footnotes {
    struct atoms texts;
    struct buffer marks;
};

/* Numbers the notes and returns their marks, such as "¹ ³", which last until the next call. */
const char *footnotes_mark(struct footnotes *footnotes, const struct strings *notes);
/* Each footnote after its mark. Frees the footnotes. */
struct strings footnotes_take(struct footnotes *footnotes);
