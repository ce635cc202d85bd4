/* One sample for each instruction, and one for each jump or call that it made. */
#include "runner/instruments/callgrind/profile.h"

#include "pprof/exact.h"
#include "pprof/symbolize.h"

#include <string.h>

enum { INSTRUCTIONS, JUMPS, CALLS, BRANCH_MISSES, L1_MISSES, CACHE_MISSES, TYPE_COUNT };

static const struct value_type types[TYPE_COUNT] = {
    [INSTRUCTIONS] = {EXACT_INSTRUCTIONS, "count"},
    [JUMPS] = {EXACT_JUMPS, "count"},
    [CALLS] = {EXACT_CALLS, "count"},
    [BRANCH_MISSES] = {EXACT_BRANCH_MISSES, "count"},
    [L1_MISSES] = {EXACT_L1_MISSES, "count"},
    [CACHE_MISSES] = {EXACT_CACHE_MISSES, "count"},
};

struct exact_writer {
    struct profile *profile;
    struct code_map *map;
    const struct strings *objects;
    struct profile_label labels[3];
    size_t label_count; /* those that every sample has */
};

struct profile *exact_profile_new(void)
{
    struct profile *profile = profile_new(types, TYPE_COUNT);
    profile->period_type = profile->types[INSTRUCTIONS];
    profile->period = 1;
    profile->default_type = profile->types[INSTRUCTIONS].type;
    return profile;
}

static struct code_address find(const struct exact_writer *writer, struct callgrind_place place)
{
    const char *path = writer->objects->items[place.object];
    if (strcmp(path, CALLGRIND_NO_OBJECT) == 0)
        return (struct code_address){.address = place.address};
    return code_map_find_in_file(writer->map, path, place.address);
}

static void add_sample(struct exact_writer *writer, struct callgrind_place place, int64_t *values,
                       size_t label_count)
{
    const struct profile_location *location = symbolize(writer->profile, find(writer, place));
    profile_add_sample(writer->profile,
                       &(struct profile_sample){&location, 1, writer->labels, label_count, values});
}

static void add_site(struct exact_writer *writer, const struct callgrind_site *site)
{
    int64_t values[TYPE_COUNT] = {[INSTRUCTIONS] = (int64_t)site->cost.instructions,
                                  [BRANCH_MISSES] = (int64_t)site->cost.branch_misses,
                                  [L1_MISSES] = (int64_t)site->cost.l1_misses,
                                  [CACHE_MISSES] = (int64_t)site->cost.cache_misses};
    if (site->cost.instructions)
        add_sample(writer, site->place, values, writer->label_count);
}

static void add_edge(struct exact_writer *writer, const struct callgrind_dump *dump,
                     const struct callgrind_edge *edge)
{
    /* A call pushes its return address; no jump writes to memory. */
    const struct callgrind_site *source = callgrind_dump_find(dump, edge->from);
    int64_t values[TYPE_COUNT] = {0};
    values[source && source->writes ? CALLS : JUMPS] = (int64_t)edge->count;
    writer->labels[writer->label_count] =
        (struct profile_label){.key = EXACT_TARGET,
                               .text = "",
                               .unit = "",
                               .number = (int64_t)find(writer, edge->to).address};
    add_sample(writer, edge->from, values, writer->label_count + 1);
}

void exact_profile_add(struct profile *profile, struct code_map *map, const char *benchmark,
                       const char *diverged, const struct model_batch *batch)
{
    struct exact_writer writer = {
        .profile = profile,
        .map = map,
        .objects = batch->objects,
        .labels = {{BENCHMARK_LABEL, benchmark, "", 0}, {EXACT_DIVERGED, diverged, "", 0}},
        .label_count = diverged ? 2 : 1,
    };
    for (size_t i = 0; i < batch->dump.site_count; i++)
        add_site(&writer, &batch->dump.sites[i]);
    for (size_t i = 0; i < batch->dump.edge_count; i++)
        add_edge(&writer, &batch->dump, &batch->dump.edges[i]);
    profile_add_iterations(profile, benchmark, batch->iterations);
}
