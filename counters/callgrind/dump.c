/* Parses callgrind's format, in the uncompressed form that has addresses for positions. */
#include "counters/callgrind/dump.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { MAX_EVENTS = 32, MAX_OBJECTS = 4096, MAX_INSTRUCTION_BYTES = 15 };

enum role { IGNORED, INSTRUCTIONS, BRANCH_MISSES, L1_MISSES, CACHE_MISSES, WRITES };

static const struct {
    const char *event;
    enum role role;
} roles[] = {
    {"Ir", INSTRUCTIONS},   {"Bcm", BRANCH_MISSES}, {"Bim", BRANCH_MISSES},
    {"ILmr", CACHE_MISSES}, {"DLmr", CACHE_MISSES}, {"DLmw", CACHE_MISSES},
    {"D1mr", L1_MISSES},    {"D1mw", L1_MISSES},    {"Dw", WRITES},
};

struct parser {
    struct callgrind_dump *dump;
    struct strings *objects;
    enum role columns[MAX_EVENTS];
    size_t column_count;
    size_t object, target_object;
    bool has_object, complete;
    /* The line after a jump or call gives its source, and a call's inclusive cost. */
    bool edge_pending;
    struct callgrind_edge edge;
};

static int compare_places(const struct callgrind_place *a, const struct callgrind_place *b)
{
    return a->object != b->object ? ORDER(a->object, b->object) : ORDER(a->address, b->address);
}

static int compare_sites(const void *left, const void *right)
{
    const struct callgrind_site *a = left, *b = right;
    return compare_places(&a->place, &b->place);
}

static int compare_edges(const void *left, const void *right)
{
    const struct callgrind_edge *a = left, *b = right;
    int order = compare_places(&a->from, &b->from);
    return order ? order : compare_places(&a->to, &b->to);
}

void callgrind_cost_add(struct callgrind_cost *sum, const struct callgrind_cost *cost)
{
    sum->instructions += cost->instructions;
    sum->branch_misses += cost->branch_misses;
    sum->l1_misses += cost->l1_misses;
    sum->cache_misses += cost->cache_misses;
}

static bool take_number(const char **at, uint64_t *number)
{
    *at += strspn(*at, " ");
    if (!isdigit((unsigned char)**at))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(*at, &end, 0);
    if (errno)
        return false;
    *at = end;
    return true;
}

static bool parse_events(struct parser *parser, const char *at)
{
    parser->column_count = 0;
    for (size_t length; at += strspn(at, " "), length = strcspn(at, " \n"); at += length) {
        if (parser->column_count == MAX_EVENTS)
            return false;
        enum role role = IGNORED;
        for (size_t i = 0; i < COUNT_OF(roles); i++)
            if (strncmp(roles[i].event, at, length) == 0 && !roles[i].event[length])
                role = roles[i].role;
        parser->columns[parser->column_count++] = role;
    }
    return true;
}

size_t callgrind_object(struct strings *objects, const char *name, size_t length)
{
    for (size_t i = 0; i < objects->count; i++)
        if (strncmp(objects->items[i], name, length) == 0 && !objects->items[i][length])
            return i;
    strings_adopt(objects, xstrndup(name, length));
    return objects->count - 1;
}

static bool find_object(struct strings *objects, const char *name, size_t *index)
{
    *index = callgrind_object(objects, name, strcspn(name, "\n"));
    return *index < MAX_OBJECTS;
}

static bool parse_object(struct parser *parser, const char *at)
{
    parser->has_object = find_object(parser->objects, at, &parser->object);
    parser->target_object = parser->object;
    return parser->has_object;
}

static bool parse_target_object(struct parser *parser, const char *at)
{
    return find_object(parser->objects, at, &parser->target_object);
}

static bool parse_edge(struct parser *parser, const char *at)
{
    if (!take_number(&at, &parser->edge.count))
        return false;
    at += strspn(at, "/0123456789"); /* a conditional jump has TAKEN/EXECUTED */
    parser->edge.to.object = parser->target_object;
    parser->target_object = parser->object;
    parser->edge_pending = true;
    return take_number(&at, &parser->edge.to.address);
}

static bool parse_cost(struct parser *parser, const char *at)
{
    struct callgrind_dump *dump = parser->dump;
    struct callgrind_site site = {.place.object = parser->object};
    if (!parser->has_object || !parser->column_count || !take_number(&at, &site.place.address))
        return false;
    if (parser->edge_pending) {
        parser->edge_pending = false;
        parser->edge.from = site.place;
        *ARRAY_PUSH(dump->edges, dump->edge_count) = parser->edge;
        return true;
    }
    uint64_t sums[WRITES + 1] = {0}, value;
    for (size_t i = 0; i < parser->column_count && take_number(&at, &value); i++)
        sums[parser->columns[i]] += value;
    site.cost = (struct callgrind_cost){sums[INSTRUCTIONS], sums[BRANCH_MISSES], sums[L1_MISSES],
                                        sums[CACHE_MISSES]};
    site.writes = sums[WRITES] > 0;
    *ARRAY_PUSH(dump->sites, dump->site_count) = site;
    return at[strspn(at, " ")] == '\n';
}

static bool parse_totals(struct parser *parser, const char *at)
{
    (void)at;
    parser->complete = true;
    return true;
}

static const struct {
    const char *prefix;
    bool (*parse)(struct parser *parser, const char *rest);
} line_kinds[] = {
    {"events:", parse_events}, {"ob=", parse_object}, {"cob=", parse_target_object},
    {"calls=", parse_edge},    {"jump=", parse_edge}, {"jcnd=", parse_edge},
    {"totals:", parse_totals},
};

static bool parse_line(struct parser *parser, const char *line)
{
    if (isdigit((unsigned char)*line))
        return parse_cost(parser, line);
    for (size_t i = 0; i < COUNT_OF(line_kinds); i++) {
        size_t length = strlen(line_kinds[i].prefix);
        if (strncmp(line, line_kinds[i].prefix, length) == 0)
            return line_kinds[i].parse(parser, line + length);
    }
    return true;
}

/* An instruction appears once for each basic block and calling context that it is part of. */
static void merge_repeats(struct callgrind_dump *dump)
{
    ARRAY_SORT(dump->sites, dump->site_count, compare_sites);
    size_t kept = 0;
    for (size_t i = 0; i < dump->site_count; i++) {
        if (kept && compare_sites(&dump->sites[kept - 1], &dump->sites[i]) == 0) {
            callgrind_cost_add(&dump->sites[kept - 1].cost, &dump->sites[i].cost);
            dump->sites[kept - 1].writes |= dump->sites[i].writes;
        } else {
            dump->sites[kept++] = dump->sites[i];
        }
    }
    dump->site_count = kept;

    ARRAY_SORT(dump->edges, dump->edge_count, compare_edges);
    kept = 0;
    for (size_t i = 0; i < dump->edge_count; i++) {
        if (kept && compare_edges(&dump->edges[kept - 1], &dump->edges[i]) == 0)
            dump->edges[kept - 1].count += dump->edges[i].count;
        else
            dump->edges[kept++] = dump->edges[i];
    }
    dump->edge_count = kept;
}

bool callgrind_dump_parse(const char *text, size_t size, struct strings *objects,
                          struct callgrind_dump *dump, struct error *err)
{
    struct parser parser = {.dump = dump, .objects = objects};
    const char *line = text, *end;
    for (size_t number = 1; (end = memchr(line, '\n', size - (size_t)(line - text))); number++) {
        if (!parse_line(&parser, line))
            return error_set(err, "cannot read line %zu of callgrind's output", number);
        line = end + 1;
    }
    merge_repeats(dump);
    return parser.complete || error_set(err, "callgrind's output is cut short");
}

void callgrind_dump_free(struct callgrind_dump *dump)
{
    free(dump->sites);
    free(dump->edges);
    *dump = (struct callgrind_dump){0};
}

struct callgrind_site *callgrind_dump_find(const struct callgrind_dump *dump,
                                           struct callgrind_place place)
{
    struct callgrind_site key = {.place = place};
    if (!dump->site_count)
        return NULL;
    return bsearch(&key, dump->sites, dump->site_count, sizeof key, compare_sites);
}

struct callgrind_cost callgrind_dump_total(const struct callgrind_dump *dump)
{
    struct callgrind_cost total = {0};
    for (size_t i = 0; i < dump->site_count; i++)
        callgrind_cost_add(&total, &dump->sites[i].cost);
    return total;
}

void callgrind_dump_move(struct callgrind_dump *dump,
                         bool (*move)(void *context, struct callgrind_place *place), void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < dump->site_count; i++)
        if (move(context, &dump->sites[i].place))
            dump->sites[kept++] = dump->sites[i];
    dump->site_count = kept;

    kept = 0;
    for (size_t i = 0; i < dump->edge_count; i++)
        if (move(context, &dump->edges[i].from) && move(context, &dump->edges[i].to))
            dump->edges[kept++] = dump->edges[i];
    dump->edge_count = kept;
    merge_repeats(dump);
}

static void lower(uint64_t *value, uint64_t by)
{
    *value -= by < *value ? by : *value;
}

static void limit(uint64_t *value, uint64_t most)
{
    *value = *value < most ? *value : most;
}

void callgrind_dump_subtract(struct callgrind_dump *dump, const struct callgrind_dump *base)
{
    for (size_t i = 0; i < base->site_count; i++) {
        struct callgrind_site *site = callgrind_dump_find(dump, base->sites[i].place);
        if (!site)
            continue;
        lower(&site->cost.instructions, base->sites[i].cost.instructions);
        lower(&site->cost.branch_misses, base->sites[i].cost.branch_misses);
        lower(&site->cost.l1_misses, base->sites[i].cost.l1_misses);
        lower(&site->cost.cache_misses, base->sites[i].cost.cache_misses);
    }
    for (size_t i = 0; i < base->edge_count && dump->edge_count; i++) {
        struct callgrind_edge *edge =
            bsearch(&base->edges[i], dump->edges, dump->edge_count, sizeof *edge, compare_edges);
        if (edge)
            lower(&edge->count, base->edges[i].count);
    }
}

/* How often the instruction just before this one ran, or 1 if there is none. */
static uint64_t runs_before(const struct callgrind_dump *dump, const struct callgrind_site *site)
{
    if (site == dump->sites || site[-1].place.object != site->place.object ||
        site->place.address - site[-1].place.address > MAX_INSTRUCTION_BYTES)
        return 1;
    return site[-1].cost.instructions;
}

/*
 * To callgrind each repeat is a jump to the same instruction. If there are too many of those, some
 * were made while it did not collect, and the instruction's neighbour has to tell.
 */
static void count_repeats_once(const struct callgrind_dump *dump, struct callgrind_edge *repeat)
{
    struct callgrind_site *site = callgrind_dump_find(dump, repeat->from);
    if (site) {
        if (repeat->count < site->cost.instructions)
            site->cost.instructions -= repeat->count;
        else
            limit(&site->cost.instructions, runs_before(dump, site));
        site->cost.branch_misses = 0;
    }
    repeat->count = 0;
}

void callgrind_dump_correct(struct callgrind_dump *dump)
{
    for (size_t i = 0; i < dump->edge_count; i++)
        if (dump->edges[i].count && compare_places(&dump->edges[i].from, &dump->edges[i].to) == 0)
            count_repeats_once(dump, &dump->edges[i]);

    size_t kept = 0;
    for (size_t i = 0; i < dump->edge_count; i++) {
        struct callgrind_edge edge = dump->edges[i];
        const struct callgrind_site *from = callgrind_dump_find(dump, edge.from);
        const struct callgrind_site *to = callgrind_dump_find(dump, edge.to);
        limit(&edge.count, from ? from->cost.instructions : 0);
        limit(&edge.count, to ? to->cost.instructions : 0);
        if (edge.count)
            dump->edges[kept++] = edge;
    }
    dump->edge_count = kept;
}
