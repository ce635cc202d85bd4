/* Sizes the columns of a grid and prints it. */
#include "report/grid.h"

#include "base/memory.h"
#include "benchfmt/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

struct grid_cell {
    struct place place;
    size_t row, width;
    char *text;
};

struct column {
    size_t start, width; /* both include the margin */
    size_t margin;
    bool stretches;
};

void grid_add(struct grid *grid, struct place place, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        text = xstrdup("");
    va_end(args);
    place.column = MAX(place.column, grid->column);
    place.span = MAX(place.span, 1);
    if (!place.margin)
        place.margin = place.column > 0 && *text ? " " : "";
    *ARRAY_PUSH(grid->cells, grid->count) =
        (struct grid_cell){place, grid->row, utf8_length(text), text};
    grid->column = place.column + place.span;
    grid->columns = MAX(grid->columns, grid->column);
}

void grid_end_row(struct grid *grid)
{
    grid->row++;
    grid->column = 0;
}

static int widest_first(const void *a, const void *b)
{
    const struct column *x = *(struct column *const *)a, *y = *(struct column *const *)b;
    return x->width != y->width ? ORDER(y->width, x->width) : ORDER(x, y);
}

/* Makes the columns as even as it can while they come to `need` in all. */
static void widen(struct column *columns, size_t span, size_t need)
{
    size_t total = 0, count = 0;
    bool any_stretches = false;
    for (size_t i = 0; i < span; i++) {
        total += columns[i].width;
        any_stretches |= columns[i].stretches;
    }
    if (total >= need)
        return;
    struct column **growing = xcalloc(span, sizeof *growing);
    for (size_t i = 0; i < span; i++) {
        if (columns[i].stretches || !any_stretches)
            growing[count++] = &columns[i];
        else
            need -= columns[i].width;
    }
    ARRAY_SORT(growing, count, widest_first);
    for (size_t i = 0; i < count; i++) {
        growing[i]->width = MAX(growing[i]->width, howmany(need, count - i));
        need -= MIN(need, growing[i]->width);
    }
    free(growing);
}

static int narrowest_span_first(const void *a, const void *b)
{
    const struct grid_cell *x = *(struct grid_cell *const *)a, *y = *(struct grid_cell *const *)b;
    return x->place.span != y->place.span ? ORDER(x->place.span, y->place.span) : ORDER(x, y);
}

static struct column *size_columns(const struct grid *grid)
{
    struct column *columns = xcalloc(grid->columns + 1, sizeof *columns);
    const struct grid_cell **order = xcalloc(grid->count, sizeof *order);
    for (size_t i = 0; i < grid->count; i++) {
        const struct place *place = &grid->cells[i].place;
        struct column *column = &columns[place->column];
        size_t margin = utf8_length(place->margin);
        column->margin = MAX(column->margin, margin);
        column->stretches |= place->stretches;
        order[i] = &grid->cells[i];
    }
    ARRAY_SORT(order, grid->count, narrowest_span_first);
    for (size_t i = 0; i < grid->count; i++) {
        struct column *first = &columns[order[i]->place.column];
        widen(first, order[i]->place.span, first->margin + order[i]->width);
    }
    for (size_t i = 0; i < grid->columns; i++)
        columns[i + 1].start = columns[i].start + columns[i].width;
    free(order);
    return columns;
}

/* `at` is how many characters the line has. Returns how many it has then. */
static size_t put_cell(const struct grid_cell *cell, const struct column *columns, size_t at,
                       struct buffer *out)
{
    const struct place *place = &cell->place;
    if (!*cell->text && !*place->margin)
        return at;
    size_t start = columns[place->column].start + columns[place->column].margin;
    size_t spare = columns[place->column + place->span].start - start - cell->width;
    size_t indent = place->align == ALIGN_RIGHT ? spare : 0;
    if (place->align == ALIGN_CENTER)
        indent = spare / 2;
    buffer_printf(out, "%*s%s%*s%s", (int)(start - utf8_length(place->margin) - at), "",
                  place->margin, (int)indent, "", cell->text);
    return start + indent + cell->width;
}

void grid_flush(struct grid *grid, struct buffer *out)
{
    if (grid->column > 0)
        grid_end_row(grid);
    struct column *columns = size_columns(grid);
    for (size_t row = 0, i = 0; row < grid->row; row++) {
        for (size_t at = 0; i < grid->count && grid->cells[i].row == row; i++) {
            at = put_cell(&grid->cells[i], columns, at, out);
            free(grid->cells[i].text);
        }
        buffer_puts(out, "\n");
    }
    free(columns);
    free(grid->cells);
    *grid = (struct grid){0};
}
