/* Text in aligned columns, with headings that span several. */
#pragma once

#include "base/buffer.h"

enum align { ALIGN_LEFT, ALIGN_RIGHT, ALIGN_CENTER };

/* Zeroed, it is the next column, one wide, aligned left, after one blank. */
struct place {
    size_t column; /* if beyond the next one, those between stay empty */
    size_t span;
    enum align align;
    const char *margin; /* static; it goes before the text, and lines up down the column */
    bool stretches;     /* a span that does not fit widens only such columns, if it has any */
};

#define GRID_LEFT ((struct place){.align = ALIGN_LEFT})

/* Starts zeroed. */
struct grid {
    struct grid_cell *cells;
    size_t count, columns;
    size_t row, column; /* where the next cell goes */
};

void grid_add(struct grid *grid, struct place place, const char *format, ...) PRINTF_LIKE(3);
void grid_end_row(struct grid *grid);

/* Appends the rows, without trailing blanks, and frees the grid, which is then as new. */
void grid_flush(struct grid *grid, struct buffer *out);
