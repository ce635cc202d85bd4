/* Looks for a native profile's leaf addresses in callgrind's dumps. */
#include "runner/instruments/callgrind/check.h"

#include "base/memory.h"
#include "pprof/symbolize.h"

#include <math.h>
#include <string.h>

/* Below this lie rare paths, and the share that libc's own dispatch has in ordinary code. */
#define LEAST_SHARE 0.10
#define CLOSE_DEVIATIONS 2.5

enum { LEAST_SAMPLES = 3, ENOUGH_SAMPLES = 6 };

struct hot_spot {
    const char *path, *function;
    uint64_t address;
    int64_t samples;
    bool ran, file_named; /* by callgrind */
};

struct model_check {
    struct profile *profile;
    struct hot_spot *spots;
    size_t spot_count;
};

static void add_spots(struct model_check *check, const struct profile_mapping *mapping)
{
    struct error ignored;
    bool is_file = mapping->path[0] == '/';
    struct object *object = is_file ? object_open(mapping->path, &ignored) : NULL;
    if (!object && strcmp(mapping->path, "[vdso]") != 0)
        return; /* code that is made at run time has other addresses in each process */
    for (size_t i = 0; i < check->profile->sample_count; i++) {
        const struct profile_sample *sample = check->profile->samples[i];
        const struct profile_location *leaf = sample->depth ? sample->stack[0] : NULL;
        struct hot_spot spot = {mapping->path, mapping->path, .samples = sample->values[0]};
        if (!leaf || leaf->mapping != mapping ||
            (object && !location_in_object(leaf, object, &spot.address)))
            continue;
        if (leaf->line_count)
            spot.function = leaf->lines[leaf->line_count - 1].function->name;
        /* Callgrind gives a PLT stub no file, and what the stub leads to is checked anyway. */
        spot.ran = strstr(spot.function, "@plt");
        *ARRAY_PUSH(check->spots, check->spot_count) = spot;
    }
    object_close(object);
}

static int compare_functions(const void *left, const void *right)
{
    const struct hot_spot *a = left, *b = right;
    return strcmp(a->function, b->function);
}

struct model_check *model_check_new(struct profile *profile)
{
    struct model_check *check = xcalloc(1, sizeof *check);
    check->profile = profile;
    for (size_t i = 0; i < profile->mapping_count; i++)
        add_spots(check, profile->mappings[i]);
    ARRAY_SORT(check->spots, check->spot_count, compare_functions);
    return check;
}

void model_check_free(struct model_check *check)
{
    if (!check)
        return;
    profile_free(check->profile);
    free(check->spots);
    free(check);
}

void model_check_dump(struct model_check *check, const struct callgrind_dump *dump,
                      const struct strings *objects)
{
    for (size_t object = 0; object < objects->count; object++) {
        for (size_t i = 0; i < check->spot_count; i++) {
            struct hot_spot *spot = &check->spots[i];
            if (strcmp(spot->path, objects->items[object]) != 0)
                continue;
            spot->file_named = true;
            spot->ran |=
                !!callgrind_dump_find(dump, (struct callgrind_place){object, spot->address});
        }
    }
}

struct divergence model_check_verdict(const struct model_check *check)
{
    const struct hot_spot *hottest = NULL;
    int64_t total = 0, missed = 0, in_function = 0, most = 0;
    for (size_t i = 0; i < check->spot_count; i++) {
        const struct hot_spot *spot = &check->spots[i];
        if (i > 0 && compare_functions(spot - 1, spot) != 0)
            in_function = 0;
        total += spot->samples;
        if (spot->ran)
            continue;
        missed += spot->samples;
        in_function += spot->samples;
        if (in_function > most) {
            most = in_function;
            hottest = spot;
        }
    }
    double least = LEAST_SHARE * (double)total;
    bool diverged = hottest && missed >= LEAST_SAMPLES && (double)missed >= least;
    return (struct divergence){
        .function = diverged ? hottest->function : NULL,
        .unnamed_file =
            diverged && !hottest->file_named && *hottest->path == '/' ? hottest->path : NULL,
        .share = missed ? (double)missed / (double)total : 0,
        .close = total < ENOUGH_SAMPLES ||
                 (missed && fabs((double)missed - least) < CLOSE_DEVIATIONS * sqrt(least)),
    };
}

char *divergence_describe(struct divergence divergence, const char *name)
{
    return xprintf(
        "%s spends %.0f%% of its time in code that callgrind did not run, most of it in %s", name,
        100 * divergence.share, divergence.function);
}
