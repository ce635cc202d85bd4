/* Finds the stripped, unreadable and unoptimized code that a profile's weight falls in. */
#include "pprof/symbolize.h"

#include "base/hash.h"
#include "base/memory.h"

#include <string.h>

#define REAL_SHARE 0.05

/* Each location's share of the whole as a leaf, by its index. Time in the kernel is no code's. */
static double *leaf_shares(const struct profile *profile, size_t type)
{
    double *shares = xcalloc(profile->location_count, sizeof *shares);
    double total = 0;
    for (size_t i = 0; i < profile->sample_count; i++)
        total += (double)profile->samples[i]->values[type];
    for (size_t i = 0; i < profile->sample_count && total > 0; i++) {
        const struct profile_sample *sample = profile->samples[i];
        if (sample->depth > 0)
            shares[sample->stack[0]->id - 1] += (double)sample->values[type] / total;
    }
    return shares;
}

struct findings {
    double unnamed, unoptimized, unread;
    struct error why_unread;
    struct hash files; /* an unoptimized source file to its share */
};

static void examine(const struct profile_location *location, double share, struct object *object,
                    struct findings *findings)
{
    uint64_t address;
    if (location->line_count == 0)
        findings->unnamed += share;
    if (!object || !location_in_object(location, object, &address))
        return;
    if (!object_check_debug_info(object, address, &findings->why_unread))
        findings->unread += share;
    if (object_optimization(object, address) != UNOPTIMIZED)
        return;
    findings->unoptimized += share;
    const char *file =
        location->line_count ? location->lines[location->line_count - 1].function->file : "";
    if (*file)
        *(double *)hash_get(&findings->files, file, strlen(file), sizeof share) += share;
}

static char *unoptimized_warning(const char *path, const struct findings *findings)
{
    const double *most = NULL;
    for (const double *it = hash_first(&findings->files); it; it = hash_next(it))
        most = !most || *it > *most ? it : most;
    struct buffer text = {0};
    buffer_printf(&text,
                  "%.0f%% of the profile is in code that was built without optimization, in ",
                  100 * findings->unoptimized);
    if (most)
        buffer_printf(&text, "%s%s of ", (const char *)hash_key(most),
                      *most < findings->unoptimized ? " and other files" : "");
    buffer_printf(&text, "%s; rebuild it with -O2", path);
    return buffer_take(&text);
}

static void warn_of_mapping(const struct profile *profile, const struct profile_mapping *mapping,
                            const double *shares, struct strings *warnings)
{
    struct error unreadable;
    struct object *object = object_open(mapping->path, &unreadable);
    struct findings findings = {0};
    for (size_t i = 0; i < profile->location_count; i++) {
        if (profile->locations[i]->mapping == mapping && shares[i] > 0)
            examine(profile->locations[i], shares[i], object, &findings);
    }
    if (findings.unoptimized >= REAL_SHARE)
        strings_adopt(warnings, unoptimized_warning(mapping->path, &findings));
    if (findings.unread >= REAL_SHARE)
        strings_add(warnings, findings.why_unread.text);
    if (object && object_is_stripped(object))
        strings_adopt(warnings, xprintf("%s is stripped, so the profile has only the names that it "
                                        "exports; build it with -g, or install its debug file",
                                        mapping->path));
    if (!object && findings.unnamed >= REAL_SHARE)
        strings_adopt(warnings, xprintf("%.0f%% of the profile has no names: %s",
                                        100 * findings.unnamed, unreadable.text));
    hash_free(&findings.files);
    object_close(object);
}

void profile_code_warnings(const struct profile *profile, size_t type, struct strings *warnings)
{
    double *shares = leaf_shares(profile, type);
    double *by_mapping = xcalloc(profile->mapping_count, sizeof *by_mapping);
    for (size_t i = 0; i < profile->location_count; i++) {
        if (profile->locations[i]->mapping)
            by_mapping[profile->locations[i]->mapping->id - 1] += shares[i];
    }
    for (size_t i = 0; i < profile->mapping_count; i++) {
        if (by_mapping[i] >= REAL_SHARE && *profile->mappings[i]->path == '/')
            warn_of_mapping(profile, profile->mappings[i], shares, warnings);
    }
    free(by_mapping);
    free(shares);
}
