/* Explains the difference between two pprof files. */
#include "analysis/code/names.h"
#include "analysis/code/totals.h"
#include "base/file.h"
#include "base/memory.h"
#include "benchfmt/name.h"
#include "cli/commands.h"
#include "cli/explain/explainer.h"
#include "pprof/exact.h"
#include "pprof/proto.h"
#include "report/json.h"
#include "runner/build/build.h"
#include "runner/target/select.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

enum content { SAMPLES, COUNTS, HEAP };

struct saved {
    const char *path;
    struct profile *profile;
    enum content content;
    struct strings labels; /* of its benchmarks that -bench picks; none if it names none */
};

/* A benchmark's label on each side; NULL stands for the whole profile. */
struct labels {
    const char *of[SIDES];
};

bool is_named_as_profile(const char *path)
{
    return name_in(path, "*.pb.gz *.pb *.pprof *.prof");
}

bool looks_like_profile(const char *path)
{
    return is_named_as_profile(path) ||
           (!build_takes(path) && access(path, X_OK) != 0 && file_content(path) == FILE_OTHER);
}

static bool select_labels(struct saved *saved, const struct run_options *options, struct error *err)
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

static bool saved_open(struct saved *saved, const char *path, struct explainer *explainer,
                       struct error *err)
{
    saved->path = path;
    if (!(saved->profile = profile_read(path, err)))
        return false;
    if (profile_find_type(saved->profile, EXACT_JUMPS) >= 0)
        saved->content = COUNTS;
    else if (profile_find_type(saved->profile, "alloc_objects") >= 0)
        saved->content = HEAP;
    if (!saved->profile->sample_count)
        return error_set(err, "%s has no samples; profile a longer run", path);
    char *copy = xstrdup(path);
    strings_add(&explainer->binaries.directories, dirname(copy));
    free(copy);
    return select_labels(saved, &explainer->request.run, err);
}

/* By name; or else one against one, whatever they are called. */
static bool pair_labels(const struct saved saved[SIDES], struct labels **pairs, size_t *count,
                        struct error *err)
{
    const struct strings *old = &saved[OLD].labels, *new = &saved[NEW].labels;
    for (size_t i = 0; i < old->count; i++)
        if (strings_has(new, old->items[i]))
            *ARRAY_PUSH(*pairs, *count) = (struct labels){{old->items[i], old->items[i]}};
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
        (struct labels){{old->count ? old->items[0] : NULL, new->count ? new->items[0] : NULL}};
    return true;
}

/* What a profile says of one op, if it says how many ops it holds. */
static void add_units(struct result *result, const struct saved *saved, const char *label)
{
    static const struct {
        enum content content;
        const char *type, *unit;
    } units[] = {
        {SAMPLES, "cpu", "ns/op"},
        {COUNTS, EXACT_INSTRUCTIONS, "instructions/op"},
        {HEAP, "alloc_space", "B/op"},
        {HEAP, "alloc_objects", "allocs/op"},
    };
    double ops = iterations_of(saved->profile, label);
    for (size_t i = 0; ops > 0 && i < COUNT_OF(units); i++) {
        int type = profile_find_type(saved->profile, units[i].type);
        if (type >= 0 && units[i].content == saved->content)
            result_set(result, units[i].unit, total_of(saved->profile, label, type) / ops);
    }
}

static int explain_pair(struct explainer *explainer, const struct saved saved[SIDES],
                        struct labels labels, struct comparison *comparison)
{
    const char *name = labels.of[OLD] ? labels.of[OLD] : labels.of[NEW];
    comparison->name = name && starts_with(name, "Benchmark")
                           ? xstrndup(name, name_stem_length(name))
                           : xprintf("Benchmark%s", name ? name : "Profile");
    comparison->threads = 1;
    struct result_pair *pair = ARRAY_PUSH(comparison->pairs, comparison->pair_count);
    struct side_profiles profiles[SIDES];
    struct strings notes = {0};
    for (int side = OLD; side < SIDES; side++) {
        const struct saved *own = &saved[side];
        comparison->labels[side] = xstrdup(own->path);
        add_units(&pair->sides[side], own, labels.of[side]);
        profiles[side] = (struct side_profiles){
            .counts = own->content == COUNTS ? own->profile : NULL,
            .samples = own->content == SAMPLES ? own->profile : NULL,
            .heap = own->content == HEAP ? own->profile : NULL,
            .benchmark = labels.of[side],
        };
        if (iterations_of(own->profile, labels.of[side]) == 0)
            strings_adopt(&notes, xprintf("%s does not say how many ops it holds, so %s", own->path,
                                          own->content == SAMPLES
                                              ? "times cannot be compared, only their shares"
                                              : "all of it is taken as one op"));
    }
    comparison_summarize(comparison, explainer->request.alpha);
    return explainer_add(explainer, comparison, profiles, &notes);
}

static int print_document(const struct explainer *explainer)
{
    struct buffer out = {0};
    if (explainer->request.format == &format_json) {
        json_t *document = json_pack("{so}", "benchmarks", report_json(&explainer->report));
        json_put_document(&out, document);
    } else if (explainer->request.format == &format_markdown) {
        report_markdown(&explainer->report, &out);
    }
    return explainer_write_page(explainer, command_print(&explain_command, &out, EXIT_FINE));
}

static int explain_files(struct explainer *explainer, const struct saved saved[SIDES])
{
    struct error err;
    struct labels *pairs = NULL;
    size_t count = 0;
    if ((saved[OLD].content == HEAP) != (saved[NEW].content == HEAP))
        return command_misused(&explain_command, "%s is a heap profile, and %s is not",
                               saved[saved[NEW].content == HEAP].path,
                               saved[saved[NEW].content != HEAP].path);
    if (!pair_labels(saved, &pairs, &count, &err))
        return command_misused(&explain_command, "%s", err.text);
    struct comparison *comparisons = xcalloc(count, sizeof *comparisons);
    int status = EXIT_FINE;
    for (size_t i = 0; status == EXIT_FINE && i < count; i++)
        status = explain_pair(explainer, saved, pairs[i], &comparisons[i]);
    if (status == EXIT_FINE)
        status = print_document(explainer);
    for (size_t i = 0; i < count; i++)
        comparison_free(&comparisons[i]);
    free(comparisons);
    free(pairs);
    return status;
}

int explain_saved(struct explainer *explainer)
{
    const struct ab_request *request = &explainer->request;
    char *const *paths = request->operands.items;
    if (request->operands.count != SIDES || !looks_like_profile(paths[OLD]) ||
        !looks_like_profile(paths[NEW]))
        return command_misused(&explain_command, "give two profiles, or two benchmark binaries");
    if (request->sides.column || request->gate.count || request->save ||
        request->sides.env[OLD].count || request->sides.env[NEW].count)
        return command_misused(&explain_command, "-col, -fail-above, -save, -old-env and -new-env "
                                                 "are for programs, not for saved profiles");
    struct error err;
    struct saved saved[SIDES] = {0};
    bool ok = saved_open(&saved[OLD], paths[OLD], explainer, &err) &&
              saved_open(&saved[NEW], paths[NEW], explainer, &err);
    strings_add(&explainer->binaries.directories, ".");
    int status = ok ? explain_files(explainer, saved) : command_failed(&explain_command, &err);
    for (int side = OLD; side < SIDES; side++) {
        profile_free(saved[side].profile);
        strings_free(&saved[side].labels);
    }
    return status;
}
