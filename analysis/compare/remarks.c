/* Reads across tables, and in the `# ` lines of their files. */
#include "analysis/compare/remarks.h"

#include "analysis/compare/time_split.h"
#include "base/memory.h"
#include "benchfmt/name.h"

#include <stdint.h>
#include <string.h>

/* Past this many, more sentences of one kind say nothing new. */
enum { REMARKS_LIMIT = 20 };

static void add_remark(struct notes *notes, bool warning, char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < notes->count; i++)
        count += notes->items[i].warning == warning;
    if (count < REMARKS_LIMIT)
        (warning ? notes_warn : notes_add)(notes, "%s", text);
    free(text);
}

static const struct cell *same_cell_in(const struct table *table, const struct cell *cell)
{
    const struct address *address = &cell->sample->address;
    return row_find_cell(table_find_row(table, address->row), address->column);
}

static void split_time(const struct tables *tables, const struct cell *time, struct strings *lines)
{
    struct result old = {0}, new = {0};
    for (const char *const *unit = time_split_units; *unit; unit++) {
        const struct table *other = tables_find(tables, time->sample->address.group, *unit);
        const struct cell *before = same_cell_in(other, time->base);
        const struct cell *after = same_cell_in(other, time);
        const char *sources[2];
        if (before && after && !cell_mixes_sources(after, sources)) {
            result_set(&old, *unit, before->summary.center);
            result_set(&new, *unit, after->summary.center);
        }
    }
    struct buffer split = {0};
    if (time_split(&old, &new, &split)) {
        char *name = cell_name(tables, time);
        strings_adopt(lines, xprintf("%s: %s", name, split.data));
        free(name);
    }
    buffer_free(&split);
    result_free(&old);
    result_free(&new);
}

void remark_on_time(const struct tables *tables, struct strings *lines)
{
    for (const struct cell *cell = tables->cells; cell < tables->cells + tables->cell_count;
         cell++) {
        const struct address *address = &cell->sample->address;
        if (cell->base && cell->significant && cell->summary.center != cell->base->summary.center &&
            strcmp(address->unit->bytes, "sec/op") == 0)
            split_time(tables, cell, lines);
    }
}

/* A stand-in has a unit of its own, so the counts that it should face are in another table. */
static void check_stand_in(const struct tables *tables, const struct cell *cell,
                           struct notes *notes)
{
    const struct address *address = &cell->sample->address;
    const char *unit = unit_stood_in_for(address->unit->bytes);
    const struct table *real = unit ? tables_find(tables, address->group, unit) : NULL;
    const struct table_row *row = table_find_row(real, address->row);
    if (row && !row_find_cell(row, address->column))
        add_remark(notes, true,
                   xprintf("%s has %s where %s has %s; they are not compared",
                           cell->sample->origin->path, address->unit->bytes,
                           row->cells->sample->origin->path, unit));
}

void remark_on_sources(const struct tables *tables, struct notes *notes)
{
    for (const struct cell *cell = tables->cells; cell < tables->cells + tables->cell_count;
         cell++) {
        const struct sample *sample = cell->sample;
        const char *unit = sample->address.unit->bytes, *sources[2];
        check_stand_in(tables, cell, notes);
        if (sample->other_source)
            add_remark(notes, true,
                       xprintf("%s mixes %s from %s and from %s", sample->origin->path, unit,
                               sample->source, sample->other_source));
        else if (cell->base && !cell->base->sample->other_source &&
                 cell_mixes_sources(cell, sources))
            add_remark(notes, true,
                       xprintf("%s is from %s in %s and from %s in %s; they count differently, so "
                               "its changes may not be the code's",
                               unit, sources[0], cell->base->sample->origin->path, sources[1],
                               sample->origin->path));
    }
}

static void compare_origins(const struct file_origin *old, const struct file_origin *new,
                            struct notes *notes)
{
    const char *build = old->values[ORIGIN_BUILD_ID];
    if (build && build == new->values[ORIGIN_BUILD_ID] && old->path != new->path)
        add_remark(notes, false,
                   xprintf("%s and %s were made by the same binary (build id %s)", old->path,
                           new->path, build));
    for (size_t i = 0; i < ORIGIN_KEYS; i++)
        if (i != ORIGIN_BUILD_ID && old->values[i] && new->values[i] &&
            old->values[i] != new->values[i])
            add_remark(notes, false,
                       xprintf("%s has %s \"%s\", and %s has \"%s\"", old->path, origin_keys[i],
                               old->values[i], new->path, new->values[i]));
}

void remark_on_origins(const struct tables *tables, struct notes *notes)
{
    const struct cell *previous = NULL;
    for (const struct cell *cell = tables->cells; cell < tables->cells + tables->cell_count;
         cell++) {
        if (!cell->base)
            continue;
        const struct file_origin *old = cell->base->sample->origin, *new = cell->sample->origin;
        if (!previous || previous->base->sample->origin != old || previous->sample->origin != new)
            compare_origins(old, new, notes);
        previous = cell;
    }
}

/* Two samples that only their keys keep apart, and all such keys. */
struct separation {
    const struct sample *a, *b;
    struct strings keys;
    struct buffer values;
};

static void separate(struct separation *separation, const struct sample *a, const struct sample *b,
                     const char *key, const char *a_value, const char *b_value)
{
    if (!separation->a) {
        separation->a = a;
        separation->b = b;
    }
    if (strings_has(&separation->keys, key))
        return;
    bool swap = a->origin->path != separation->a->origin->path;
    strings_add(&separation->keys, key);
    buffer_printf(&separation->values, "%s%s (\"%s\" and \"%s\")",
                  separation->values.size ? ", " : "", key, swap ? b_value : a_value,
                  swap ? a_value : b_value);
}

/* The keys in which two groups differ. SIZE_MAX if -table names one, for then it is meant. */
static size_t distance(const struct projection *groups, const struct atom *a, const struct atom *b)
{
    size_t count = 0;
    for (const struct field *field = groups->fields; field < groups->fields + groups->count;
         field++) {
        if (strcmp(tuple_value(a, field), tuple_value(b, field)) == 0)
            continue;
        if (!field->from_config)
            return SIZE_MAX;
        count++;
    }
    return count;
}

/* Of rows with one name and unit, finds the nearest that has a file which the first one lacks. */
static void pair_rows(const struct projection *groups, const struct table_row *const *rows,
                      size_t count, struct separation *separation)
{
    const struct sample *a = rows[0]->cells->sample, *b = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 1; i < count; i++) {
        const struct sample *candidate = rows[i]->cells->sample;
        if (candidate->origin->path == a->origin->path ||
            row_find_cell(rows[0], candidate->address.column))
            continue;
        size_t keys = distance(groups, a->address.group, candidate->address.group);
        if (keys < least) {
            least = keys;
            b = candidate;
        }
    }
    for (size_t i = 0; b && i < groups->count; i++) {
        const char *x = tuple_value(a->address.group, &groups->fields[i]);
        const char *y = tuple_value(b->address.group, &groups->fields[i]);
        if (strcmp(x, y) != 0)
            separate(separation, a, b, groups->fields[i].key, x, y);
    }
}

static const struct address *address_of(const struct table_row *row)
{
    return &row->cells->sample->address;
}

static int by_unit_and_row(const void *a, const void *b)
{
    const struct address *x = address_of(*(const struct table_row *const *)a);
    const struct address *y = address_of(*(const struct table_row *const *)b);
    if (x->unit != y->unit)
        return ORDER(x->unit->index, y->unit->index);
    if (x->row != y->row)
        return ORDER(x->row->index, y->row->index);
    return x->column != y->column ? ORDER(x->column->index, y->column->index)
                                  : ORDER(x->group->index, y->group->index);
}

static void find_config_separation(const struct tables *tables, struct separation *separation)
{
    const struct table_row **partial = NULL;
    size_t count = 0;
    for (const struct table *table = tables->items; table < tables->items + tables->count; table++)
        for (size_t i = 0; i < table->row_count; i++)
            if (table->rows[i].count < tables->samples->columns.tuples.count)
                *ARRAY_PUSH(partial, count) = &table->rows[i];
    ARRAY_SORT(partial, count, by_unit_and_row);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && partial[end]->tuple == partial[first]->tuple &&
               address_of(partial[end])->unit == address_of(partial[first])->unit)
            end++;
        pair_rows(&tables->samples->groups, partial + first, end - first, separation);
    }
    free(partial);
}

/* "Sum-8" in one file and "Sum-16" in another. The first benchmark stands for all. */
static void find_cpu_separation(const struct tables *tables, struct separation *separation)
{
    const struct projection *rows = &tables->samples->rows;
    const struct table_row *first = tables->items->rows;
    const struct sample *a = first->cells->sample;
    if (rows->count != 1 || strcmp(rows->fields->key, ".fullname") != 0 || first->count > 1)
        return;
    const char *name = tuple_value(first->tuple, rows->fields);
    size_t stem = name_stem_length(name);
    for (size_t i = 0; i < tables->cell_count; i++) {
        const struct sample *b = tables->cells[i].sample;
        const char *other = tuple_value(b->address.row, rows->fields);
        if (b->origin->path != a->origin->path && b->address.column != a->address.column &&
            !tables->cells[i].base && other != name && name_stem_length(other) == stem &&
            strncmp(name, other, stem) == 0 &&
            !row_find_cell(table_find_row(tables->items, b->address.row), a->address.column))
            separate(separation, a, b, "/gomaxprocs", name, other);
    }
}

void remark_on_separation(const struct tables *tables, struct notes *notes)
{
    struct separation separation = {0};
    find_config_separation(tables, &separation);
    if (tables->count)
        find_cpu_separation(tables, &separation);
    if (separation.a) {
        struct buffer keys = {0};
        buffer_puts(&keys, tables->samples->ignore);
        for (size_t i = 0; i < separation.keys.count; i++)
            buffer_printf(&keys, "%s%s", keys.size ? "," : "", separation.keys.items[i]);
        notes_add(notes,
                  "results of %s and %s are not compared because they differ in "
                  "%s; to compare them, use -ignore %s",
                  separation.a->origin->path, separation.b->origin->path, separation.values.data,
                  keys.data);
        buffer_free(&keys);
    }
    strings_free(&separation.keys);
    buffer_free(&separation.values);
}
