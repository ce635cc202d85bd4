/* Gives a profile's locations their functions and lines. */
#include "pprof/symbolize.h"

static const struct profile_mapping *mapping_of(struct profile *profile,
                                                const struct region *region)
{
    struct object *object = region->object;
    bool is_file = *region->path == '/';
    const struct profile_mapping mapping = {
        .start = region->start,
        .limit = region->limit,
        .offset = region->offset,
        .path = region->path,
        .build_id = object ? object_build_id(object) : NULL,
        /* Where this is false pprof tries again, and may be given the unstripped file. */
        .has_functions = !is_file || (object && !object_is_stripped(object)),
        .has_lines = object && object_has_debug_info(object),
    };
    return profile_add_mapping(profile, &mapping);
}

const struct profile_location *symbolize(struct profile *profile, struct code_address code)
{
    const struct region *region = code.region;
    const struct profile_mapping *mapping = region ? mapping_of(profile, region) : NULL;
    const struct profile_location *known = profile_find_location(profile, mapping, code.address);
    if (known && code.address != 0)
        return known;

    struct source_frame frames[MAX_INLINE_DEPTH];
    struct profile_line lines[MAX_INLINE_DEPTH];
    struct profile_location location = {
        .mapping = mapping, .address = code.address, .lines = lines};
    if (region && region->object)
        location.line_count = object_frames(region->object, code.address - region->bias, frames);
    for (size_t i = 0; i < location.line_count; i++) {
        const struct profile_function function = {.name = frames[i].function,
                                                  .system_name = frames[i].system_name,
                                                  .file = frames[i].file,
                                                  .start_line = frames[i].start_line};
        lines[i] = (struct profile_line){profile_add_function(profile, &function), frames[i].line};
    }
    return profile_add_location(profile, &location);
}

const struct profile_location *symbolize_name(struct profile *profile, const char *name)
{
    const struct profile_function function = {.name = name};
    const struct profile_line line = {profile_add_function(profile, &function), 0};
    return profile_add_location(profile,
                                &(struct profile_location){.lines = &line, .line_count = 1});
}

bool location_in_object(const struct profile_location *location, const struct object *object,
                        uint64_t *address)
{
    if (!location->mapping)
        return false;
    uint64_t offset = location->address - location->mapping->start + location->mapping->offset;
    const struct segment *segment = object_segment_at_offset(object, offset);
    if (segment)
        *address = offset - segment->offset + segment->address;
    return segment;
}
