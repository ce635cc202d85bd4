/* Picks the hot instructions of a match, adds their source, and lines up the two sides. */
#include "analysis/explain/stalls.h"
#include "analysis/explain/steps.h"
#include "base/file.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_INSTRUCTIONS = 120,
    COLDEST_SHOWN = 200,
    MAX_SOURCE_BYTES = 16 << 20,
    MAX_SOURCE_COLUMNS = 200
};

struct listed_line {
    struct code_line line;
    const char *key; /* entries with the same key may share a row; NULL for none */
    struct source_place place;
};

struct code_column {
    const struct part *part;
    struct listed_line *entries;
    size_t count;
    const char *source_path; /* of the file that was read last */
    struct buffer source;
    double cycles; /* of the side, in the model; 0 if that is silent */
    bool marks_chain;
};

/* A file that was edited after the build would show the wrong lines. */
static void read_source(struct code_column *column, const char *path, const struct routine *routine)
{
    if (column->source_path && strcmp(column->source_path, path) == 0)
        return;
    column->source_path = path;
    buffer_clear(&column->source);
    struct stat source, binary;
    if (*path == '/' && stat(path, &source) == 0 && S_ISREG(source.st_mode) &&
        stat(object_path(routine->object), &binary) == 0 && source.st_mtime <= binary.st_mtime &&
        !file_read(path, MAX_SOURCE_BYTES, &column->source, IGNORE_ERROR))
        buffer_clear(&column->source);
}

static char *source_line(struct code_column *column, const struct instruction *at,
                         struct source_place place)
{
    read_source(column, place.file, at->routine);
    const char *text = buffer_text(&column->source);
    for (int line = 1; *text && line < place.line; line++) {
        text = strchrnul(text, '\n');
        text += *text == '\n';
    }
    text += strspn(text, " \t");
    int length = (int)fmin((double)strcspn(text, "\r\n"), MAX_SOURCE_COLUMNS);
    return xprintf("%s:%d%s%.*s", basename(place.file), place.line, length ? "  " : "", length,
                   text);
}

static bool has_shown(const struct code_column *column, struct source_place place)
{
    for (const struct listed_line *at = column->entries; at < column->entries + column->count; at++)
        if (at->line.kind == LINE_SOURCE && at->place.line == place.line &&
            strcmp(at->place.file, place.file) == 0)
            return true;
    return false;
}

/* The benchmark's own loop, and loops that never go round, are left unmarked. */
static unsigned depth_of(const struct loop *loop, bool exact)
{
    unsigned depth = 0;
    for (; loop; loop = loop->parent)
        depth += !exact || loop_repeats(loop, true);
    return depth;
}

static struct listed_line *add_entry(struct code_column *column, enum line_kind kind, char *text,
                                     unsigned depth)
{
    struct listed_line *entry = ARRAY_PUSH(column->entries, column->count);
    entry->line = (struct code_line){.kind = kind, .text = text, .loop_depth = depth};
    return entry;
}

static void add_instruction(struct code_column *column, const struct analysis *analysis,
                            const struct side *side, const struct instruction *at)
{
    struct source_place place = place_in_routine(at);
    unsigned depth = depth_of(at->loop, analysis->exact);
    if (place.line && !has_shown(column, place)) {
        char *text = source_line(column, at, place);
        add_entry(column, LINE_SOURCE, text, depth)->place = place;
    }
    struct listed_line *entry =
        add_entry(column, LINE_INSTRUCTION, xstrdup(quoted(at).text), depth);
    entry->key = at->operation;
    entry->line.address = at->address;
    entry->line.source_line = place.line;
    entry->line.count = side->counted ? at->count : NAN;
    entry->line.time_share = side->sampled ? cost_at(at, ALL_CLASSES, COST_TIME) : NAN;
    if (column->cycles > 0) {
        double cycles;
        const char *stall = worst_stall(column->part, at, &cycles);
        entry->line.stall_share = cycles / column->cycles;
        entry->line.stall = entry->line.stall_share >= TRACE ? stall : NULL;
        entry->line.on_chain = column->marks_chain && at->count > 0 &&
                               cost_at(at, OWN_CLASSES, COST_ON_CHAIN) >= MAJORITY * at->count;
    }
    for (const struct loop *loop = at->loop; loop; loop = loop->parent) {
        bool marked = !analysis->exact || loop_repeats(loop, true);
        entry->line.starts_loop |= marked && loop->header == at;
        entry->line.jumps_back |= marked && loop->header->address == at->target;
    }
}

/* How much an instruction deserves a line. Those of one block get the same. */
static double heat_of(const struct instruction *at, bool exact)
{
    if (exact)
        return at->count;
    return at->weight * (at->loop ? at->loop->time_share : GOOD_PART * at->routine->time_share);
}

static double least_heat(const struct part *part, bool exact)
{
    double most = 0;
    for (size_t i = 0; i < part->count; i++)
        most = fmax(most, heat_of(part->code[i], exact));
    double least = most / COLDEST_SHOWN;
    for (;;) {
        size_t count = 0;
        for (size_t i = 0; i < part->count; i++)
            count += heat_of(part->code[i], exact) > least;
        if (count <= MAX_INSTRUCTIONS || least * CLEARLY_MORE >= most)
            return least;
        least *= CLEARLY_MORE;
    }
}

static const struct loop *loop_around_both(const struct instruction *a, const struct instruction *b)
{
    const struct loop *loop = a->loop;
    while (loop && !loop_contains(loop, b->loop))
        loop = loop->parent;
    return loop;
}

static void add_gap(struct code_column *column, double count, unsigned depth)
{
    add_entry(column, LINE_GAP, xprintf("... %s", counted(count, "other instruction").text), depth);
}

static void fill_column(struct code_column *column, const struct analysis *analysis,
                        const struct code_match *match, int side)
{
    const struct part *part = &match->parts[side];
    const struct instruction *last = NULL;
    double least = least_heat(part, analysis->exact);
    size_t shown = 0, cut = 0;
    double time = cost_in(part, ALL_CLASSES, COST_TIME);
    column->part = part;
    column->cycles = analysis->modelled ? total_cost(analysis, side, ALL_CLASSES, COST_CYCLES) : 0;
    column->marks_chain = cost_in(part, OWN_CLASSES, COST_SAVED + STALL_CHAINS) >=
                          SLIGHT * cost_in(part, OWN_CLASSES, COST_CYCLES);
    for (size_t i = 0; i < part->count; i++) {
        const struct instruction *at = part->code[i];
        if (heat_of(at, analysis->exact) <= least &&
            cost_at(at, ALL_CLASSES, COST_TIME) <= NOTICEABLE * time)
            continue;
        if (shown++ >= 2 * MAX_INSTRUCTIONS) {
            cut++;
            continue;
        }
        if (!last || last->routine != at->routine)
            add_entry(column, LINE_FUNCTION, xstrdup(at->routine->name), 0);
        else if (at > last + 1)
            add_gap(column, (double)(at - last - 1),
                    depth_of(loop_around_both(at, last), analysis->exact));
        add_instruction(column, analysis, &analysis->sides[side], at);
        last = at;
    }
    if (cut)
        add_gap(column, (double)cut, 0);
    buffer_free(&column->source);
}

static bool share_a_row(const struct listed_line *old, const struct listed_line *new)
{
    if (old->line.kind != new->line.kind)
        return false;
    return !old->key || strcmp(old->key, new->key) == 0;
}

/* lengths[i * width + j]: the longest common subsequence of the columns from entries i and j on. */
static uint16_t *common_lengths(const struct code_column columns[SIDES], size_t width)
{
    uint16_t *lengths = xcalloc((columns[OLD].count + 1) * width, sizeof *lengths);
    for (size_t i = columns[OLD].count; i-- > 0;)
        for (size_t j = columns[NEW].count; j-- > 0;) {
            uint16_t *here = &lengths[i * width + j];
            if (share_a_row(&columns[OLD].entries[i], &columns[NEW].entries[j]))
                *here = (uint16_t)(here[width + 1] + 1);
            else
                *here = here[width] > here[1] ? here[width] : here[1];
        }
    return lengths;
}

/* Adds the entries from `next` up to `end`, in pairs while both sides have some. */
static void add_rows(struct listing *listing, const struct code_column columns[SIDES],
                     size_t next[SIDES], size_t old_end, size_t new_end)
{
    while (next[OLD] < old_end || next[NEW] < new_end) {
        struct code_row *row = ARRAY_PUSH(listing->rows, listing->row_count);
        if (next[OLD] < old_end)
            row->sides[OLD] = columns[OLD].entries[next[OLD]++].line;
        if (next[NEW] < new_end)
            row->sides[NEW] = columns[NEW].entries[next[NEW]++].line;
    }
}

/* Code that has little in common reads better without the holes that lining it up would make. */
static void line_up(struct listing *listing, const struct code_column columns[SIDES])
{
    size_t counts[SIDES] = {columns[OLD].count, columns[NEW].count}, next[SIDES] = {0, 0};
    size_t width = counts[NEW] + 1, i = 0, j = 0;
    uint16_t *lengths = common_lengths(columns, width);
    bool alike = lengths[0] >= MAJORITY * fmax((double)counts[OLD], (double)counts[NEW]);
    while (alike && i < counts[OLD] && j < counts[NEW]) {
        if (share_a_row(&columns[OLD].entries[i], &columns[NEW].entries[j])) {
            add_rows(listing, columns, next, i, j);
            add_rows(listing, columns, next, ++i, ++j);
        } else if (lengths[(i + 1) * width + j] >= lengths[i * width + j + 1]) {
            i++;
        } else {
            j++;
        }
    }
    add_rows(listing, columns, next, counts[OLD], counts[NEW]);
    free(lengths);
}

void listing_make(struct listing *listing, const struct analysis *analysis,
                  const struct code_match *match)
{
    struct code_column columns[SIDES] = {0};
    for (int side = OLD; side < SIDES; side++) {
        struct source_place place = main_place(&match->parts[side]);
        listing->titles[side] =
            place.line ? xprintf("%s, %s:%d", place.function, basename(place.file), place.line)
                       : xstrdup(*place.function ? place.function : "nothing");
        fill_column(&columns[side], analysis, match, side);
    }
    line_up(listing, columns);
    free(columns[OLD].entries);
    free(columns[NEW].entries);
}
