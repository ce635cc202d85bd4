/* Reads two profiles, and pairs the benchmarks in them. */
#include "runner/explain/saved.h"

#include "analysis/code/names.h"
#include "analysis/code/totals.h"
#include "base/file.h"
#include "base/memory.h"
#include "benchfmt/name.h"
#include "pprof/exact.h"
#include "pprof/proto.h"
#include "runner/build/build.h"
#include "runner/target/select.h"

#include <unistd.h>

bool is_named_as_profile(const char *path)
{
    return name_in(path, "*.pb.gz *.pb *.pprof *.prof");
}

static bool looks_like_profile(const char *path)
{
    return is_named_as_profile(path) ||
           (!build_takes(path) && access(path, X_OK) != 0 && file_content(path) == FILE_OTHER);
}

bool sides_are_profiles(const struct side_options *sides)
{
    for (size_t i = 0; i < sides->file_count && !sides->cc.count; i++)
        if (looks_like_profile(sides->files[i]))
            return true;
    return false;
}

static bool select_labels(struct saved_profile *saved, const struct run_options *options,
                          struct error *err)
{
    const struct profile *profile = saved->profile;
    struct strings names = {0};
    struct selection selection = {0};
    for (size_t i = 0; i < profile->benchmark_count; i++)
        strings_adopt(&names, xstrndup(profile->benchmarks[i].name,
                                       name_stem_length(profile->benchmarks[i].name)));
    bool ok = !names.count || select_names(&names, options, &selection, err) ||
              error_wrap(err, "%s", saved->path);
    for (size_t i = 0; ok && i < selection.count; i++)
        strings_add(&saved->labels, profile->benchmarks[selection.indexes[i]].name);
    free(selection.indexes);
    strings_free(&names);
    return ok;
}

static bool read_side(struct saved_profile *saved, const char *path,
                      const struct run_options *options, struct error *err)
{
    saved->path = path;
    if (!(saved->profile = profile_read(path, err)))
        return false;
    if (profile_find_type(saved->profile, EXACT_JUMPS) >= 0)
        saved->content = SAVED_COUNTS;
    else if (profile_find_type(saved->profile, "alloc_objects") >= 0)
        saved->content = SAVED_HEAP;
    if (!saved->profile->sample_count)
        return error_set(err, "%s has no samples; profile a longer run", path);
    return select_labels(saved, options, err);
}

/* By name; or else one against one, whatever they are called. */
static bool pair_labels(const struct saved_profile saved[SIDES], struct label_pair **pairs,
                        size_t *count, struct error *err)
{
    const struct strings *old = &saved[OLD].labels, *new = &saved[NEW].labels;
    for (size_t i = 0; i < old->count; i++)
        if (strings_has(new, old->items[i]))
            *ARRAY_PUSH(*pairs, *count) = (struct label_pair){{old->items[i], old->items[i]}};
    if (*count)
        return true;
    for (int side = OLD; side < SIDES; side++)
        if (saved[side].labels.count > 1)
            return error_set(err,
                             "%s has %zu benchmarks, such as %s, and none of them is in %s; pick "
                             "one with -bench",
                             saved[side].path, saved[side].labels.count,
                             saved[side].labels.items[0], saved[!side].path);
    *ARRAY_PUSH(*pairs, *count) =
        (struct label_pair){{old->count ? old->items[0] : NULL, new->count ? new->items[0] : NULL}};
    return true;
}

static bool check_options(const struct ab_options *options, struct error *err)
{
    const struct side_options *sides = &options->sides;
    if (sides->file_count != SIDES || !looks_like_profile(sides->files[OLD]) ||
        !looks_like_profile(sides->files[NEW]))
        return error_set(err, "give two profiles, or two benchmark binaries");
    if (sides->column || options->gate->count || sides->env[OLD].count || sides->env[NEW].count)
        return error_set(err, "-col, -fail-above, -old-env and -new-env are for programs, not for "
                              "saved profiles");
    return true;
}

static bool check_contents(const struct saved_profile sides[SIDES], struct error *err)
{
    bool new_is_heap = sides[NEW].content == SAVED_HEAP;
    return (sides[OLD].content == SAVED_HEAP) == new_is_heap ||
           error_set(err, "%s is a heap profile, and %s is not", sides[new_is_heap].path,
                     sides[!new_is_heap].path);
}

enum instrument_status saved_profiles_open(struct saved_profiles *saved,
                                           const struct ab_options *options,
                                           struct binaries *binaries, struct error *err)
{
    struct saved_profile *sides = saved->sides;
    if (!check_options(options, err))
        return INSTRUMENT_MISUSED;
    for (int side = OLD; side < SIDES; side++)
        if (!read_side(&sides[side], options->sides.files[side], &options->run, err))
            return INSTRUMENT_FAILED;
    if (!check_contents(sides, err) || !pair_labels(sides, &saved->pairs, &saved->pair_count, err))
        return INSTRUMENT_MISUSED;
    /* A heap profile is read by its names alone. */
    return sides[OLD].content == SAVED_HEAP ||
                   binaries_locate(binaries,
                                   (struct profile *[]){sides[OLD].profile, sides[NEW].profile},
                                   options->sides.files, err)
               ? INSTRUMENT_OK
               : INSTRUMENT_FAILED;
}

/* What a profile says of one op, if it says how many ops it holds. */
static void add_units(struct result *result, const struct saved_profile *saved, const char *label)
{
    static const struct {
        unsigned content;
        const char *type, *unit;
    } units[] = {
        {SAVED_SAMPLES, "cpu", "ns/op"},
        {SAVED_COUNTS, EXACT_INSTRUCTIONS, "instructions/op"},
        {SAVED_HEAP, "alloc_space", "B/op"},
        {SAVED_HEAP, "alloc_objects", "allocs/op"},
    };
    double ops = iterations_of(saved->profile, label);
    for (size_t i = 0; ops > 0 && i < COUNT_OF(units); i++) {
        int type = profile_find_type(saved->profile, units[i].type);
        if (type >= 0 && units[i].content == saved->content)
            result_set(result, units[i].unit, total_of(saved->profile, label, type) / ops);
    }
}

void saved_profiles_compare(const struct saved_profiles *saved, size_t index,
                            struct comparison *comparison, struct side_profiles profiles[SIDES],
                            struct strings *notes)
{
    const char *const *labels = saved->pairs[index].of;
    const char *name = labels[OLD] ? labels[OLD] : labels[NEW];
    comparison->name = name && starts_with(name, "Benchmark")
                           ? xstrndup(name, name_stem_length(name))
                           : xprintf("Benchmark%s", name ? name : "Profile");
    comparison->threads = 1;
    struct result_pair *pair = ARRAY_PUSH(comparison->pairs, comparison->pair_count);
    for (int side = OLD; side < SIDES; side++) {
        const struct saved_profile *own = &saved->sides[side];
        comparison->labels[side] = xstrdup(own->path);
        add_units(&pair->sides[side], own, labels[side]);
        profiles[side] = (struct side_profiles){
            .counts = own->content == SAVED_COUNTS ? own->profile : NULL,
            .samples = own->content == SAVED_SAMPLES ? own->profile : NULL,
            .heap = own->content == SAVED_HEAP ? own->profile : NULL,
            .benchmark = labels[side],
        };
        if (iterations_of(own->profile, labels[side]) == 0)
            strings_adopt(notes, xprintf("%s does not say how many ops it holds, so %s", own->path,
                                         own->content == SAVED_SAMPLES
                                             ? "times cannot be compared, only their shares"
                                             : "all of it is taken as one op"));
    }
}

void saved_profiles_close(struct saved_profiles *saved)
{
    for (int side = OLD; side < SIDES; side++) {
        profile_free(saved->sides[side].profile);
        strings_free(&saved->sides[side].labels);
    }
    free(saved->pairs);
}
