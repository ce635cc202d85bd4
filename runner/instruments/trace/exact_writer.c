/* Sums counts by stack, which lets one batch be taken from another, and then names their code. */
#include "runner/instruments/trace/exact_writer.h"

#include "base/hash.h"
#include "base/memory.h"
#include "pprof/exact.h"
#include "pprof/symbolize.h"

#include <sys/param.h>

enum { INSTRUCTIONS, JUMPS, CALLS, BRANCH_MISSES, L1_MISSES, CACHE_MISSES, TYPE_COUNT };
enum { MOST_FRAMES = 128, ANY_PROCESS = 0 };

static const struct value_type types[TYPE_COUNT] = {
    [INSTRUCTIONS] = {EXACT_INSTRUCTIONS, "count"},
    [JUMPS] = {EXACT_JUMPS, "count"},
    [CALLS] = {EXACT_CALLS, "count"},
    [BRANCH_MISSES] = {EXACT_BRANCH_MISSES, "count"},
    [L1_MISSES] = {EXACT_L1_MISSES, "count"},
    [CACHE_MISSES] = {EXACT_CACHE_MISSES, "count"},
};

/* A sample, or a frame of samples. Unlike the tracer's, it is the same in every process. */
struct exact_key {
    struct code_address code;
    struct exact_node *caller;
    uint64_t target; /* of a jump or a call; else 0 */
};

struct exact_node {
    struct exact_key key;
    const struct profile_location *location; /* once it was needed */
    int64_t values[TYPE_COUNT];
};

struct exact_writer {
    enum exact_detail detail;
    struct profile *profile;
    struct code_map *map;
    struct hash nodes;
    /* By the tracer's pointers, so only for one call: a mapping's start, and a frame's node. */
    struct hash starts, frames;
};

struct exact_writer *exact_writer_new(enum exact_detail detail)
{
    struct exact_writer *writer = xcalloc(1, sizeof *writer);
    struct profile *profile =
        profile_new(types, detail == EXACT_WITH_MISSES ? TYPE_COUNT : BRANCH_MISSES);
    profile->period_type = profile->types[INSTRUCTIONS];
    profile->period = 1;
    profile->default_type = profile->types[INSTRUCTIONS].type;
    writer->detail = detail;
    writer->profile = profile;
    writer->map = code_map_new();
    return writer;
}

void exact_writer_free(struct exact_writer *writer)
{
    if (!writer)
        return;
    profile_free(writer->profile);
    code_map_free(writer->map);
    hash_free(&writer->nodes);
    free(writer);
}

enum exact_detail exact_writer_detail(const struct exact_writer *writer)
{
    return writer->detail;
}

static struct code_address locate(struct exact_writer *writer, struct trace_place place)
{
    const struct trace_mapping *mapping = place.mapping;
    if (!mapping)
        return (struct code_address){.address = place.address};
    struct code_address *start = hash_get(&writer->starts, &mapping, sizeof(void *), sizeof *start);
    if (!start->region) {
        code_map_add(writer->map, ANY_PROCESS, mapping->start, mapping->limit, mapping->offset,
                     mapping->path);
        *start = code_map_find(writer->map, ANY_PROCESS, mapping->start);
    }
    return (struct code_address){start->region, start->address + place.address - mapping->start};
}

static struct exact_node *node_at(struct exact_writer *writer, struct trace_place place,
                                  struct exact_node *caller, uint64_t target)
{
    struct exact_key key = {locate(writer, place), caller, target};
    struct exact_node *node = hash_get(&writer->nodes, &key, sizeof key, sizeof *node);
    node->key = key;
    return node;
}

static struct exact_node *node_of_frame(struct exact_writer *writer,
                                        const struct trace_frame *frame)
{
    if (!frame)
        return NULL;
    struct exact_node **node = hash_get(&writer->frames, &frame, sizeof(void *), sizeof(void *));
    if (!*node)
        *node = node_at(writer, frame->call, node_of_frame(writer, frame->caller), 0);
    return *node;
}

static void forget_tracer(struct exact_writer *writer)
{
    hash_free(&writer->starts);
    hash_free(&writer->frames);
}

void exact_writer_add(struct exact_writer *writer, const struct trace_counts *counts,
                      int64_t weight)
{
    for (size_t i = 0; i < counts->site_count; i++) {
        const struct trace_site *site = &counts->sites[i];
        node_at(writer, site->place, node_of_frame(writer, site->caller), 0)
            ->values[INSTRUCTIONS] += weight * (int64_t)site->count;
    }
    for (size_t i = 0; i < counts->edge_count; i++) {
        const struct trace_edge *edge = &counts->edges[i];
        node_at(writer, edge->from, NULL, locate(writer, edge->to).address)
            ->values[edge->call ? CALLS : JUMPS] += weight * (int64_t)edge->count;
    }
    forget_tracer(writer);
}

void exact_writer_add_misses(struct exact_writer *writer, const struct miss_model *model,
                             int64_t weight)
{
    size_t count;
    struct miss_site *sites = miss_model_sites(model, &count);
    for (size_t i = 0; i < count; i++) {
        struct trace_place place = {sites[i].mapping, sites[i].address};
        int64_t *values = node_at(writer, place, NULL, 0)->values;
        values[BRANCH_MISSES] += weight * (int64_t)sites[i].counts.branches;
        values[L1_MISSES] += weight * (int64_t)sites[i].counts.l1;
        values[CACHE_MISSES] += weight * (int64_t)sites[i].counts.last_level;
    }
    free(sites);
    forget_tracer(writer);
}

/* What ran only in a batch that was subtracted has no sample. */
static bool settle(struct exact_node *node)
{
    bool any = false;
    for (size_t type = 0; type < TYPE_COUNT; type++) {
        node->values[type] = MAX(node->values[type], 0);
        any |= node->values[type] > 0;
    }
    return any;
}

/* The program lies below its libraries, and pprof takes the first mapping to be the program's. */
static int by_address(const void *a, const void *b)
{
    uint64_t left = (*(struct exact_node *const *)a)->key.code.address;
    uint64_t right = (*(struct exact_node *const *)b)->key.code.address;
    return (left > right) - (left < right);
}

static void add_sample(struct profile *profile, struct exact_node *leaf, const char *benchmark)
{
    const struct profile_location *stack[MOST_FRAMES];
    size_t depth = 0;
    int64_t target = (int64_t)leaf->key.target, *values = leaf->values;
    for (struct exact_node *node = leaf; node && depth < MOST_FRAMES; node = node->key.caller) {
        if (!node->location)
            node->location = symbolize(profile, node->key.code);
        stack[depth++] = node->location;
    }
    const struct profile_label labels[] = {{BENCHMARK_LABEL, benchmark, "", 0},
                                           {EXACT_TARGET, "", "", target}};
    profile_add_sample(profile,
                       &(struct profile_sample){stack, depth, labels, target ? 2 : 1, values});
}

void exact_writer_commit(struct exact_writer *writer, const char *benchmark, uint64_t ops)
{
    struct exact_node **samples = NULL;
    size_t count = 0;
    for (struct exact_node *node = hash_first(&writer->nodes); ops && node; node = hash_next(node))
        if (settle(node))
            *ARRAY_PUSH(samples, count) = node;
    if (count)
        qsort(samples, count, sizeof(void *), by_address);
    for (size_t i = 0; i < count; i++)
        add_sample(writer->profile, samples[i], benchmark);
    if (ops)
        profile_add_iterations(writer->profile, benchmark, ops);
    free(samples);
    hash_free(&writer->nodes);
}

struct profile *exact_writer_finish(struct exact_writer *writer)
{
    struct profile *profile = writer->profile;
    writer->profile = NULL;
    exact_writer_free(writer);
    return profile;
}
