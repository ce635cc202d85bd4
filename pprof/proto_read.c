/* Reads profile.proto from any tool, and checks every reference in it. */
#include "pprof/proto.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "pprof/profile.pb-c.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    MAX_UNPACKED_BYTES = 1 << 30, /* two bytes of a file can stand for a whole struct */
    MAX_TYPES = 1024,
    MAX_LINES = 1024,   /* in a location */
    MAX_FRAMES = 65536, /* in a sample, inlined ones included */
};

struct reader {
    const Pb__Profile *message;
    struct profile *profile;
    const char **strings;
    struct hash mappings, functions, locations; /* a file's id to the profile's entry */
    const char *fault;                          /* the first thing that is wrong */
};

static void fault(struct reader *reader, const char *text)
{
    if (!reader->fault)
        reader->fault = text;
}

static const char *string_at(struct reader *reader, uint64_t number)
{
    if (number < reader->message->n_strings)
        return reader->strings[number];
    fault(reader, "it refers to a string that it lacks");
    return "";
}

static void define(struct reader *reader, struct hash *table, uint64_t id, const void *entry)
{
    const void **slot = hash_get(table, &id, sizeof id, sizeof entry);
    if (*slot || id == 0)
        fault(reader, "an id is 0 or is used twice");
    *slot = entry;
}

static const void *entry_with_id(const struct hash *table, uint64_t id)
{
    const void **slot = hash_find(table, &id, sizeof id);
    return slot ? *slot : NULL;
}

static void read_strings(struct reader *reader)
{
    const Pb__Profile *in = reader->message;
    reader->strings = xcalloc(in->n_strings, sizeof *reader->strings);
    for (size_t i = 0; i < in->n_strings; i++) {
        ProtobufCBinaryData bytes = in->strings[i];
        char *text = xstrndup(bytes.len ? (const char *)bytes.data : "", bytes.len);
        reader->strings[i] = profile_string(reader->profile, text);
        free(text);
    }
    if (*string_at(reader, 0))
        fault(reader, "its first string is not empty");
}

static struct value_type read_type(struct reader *reader, const Pb__ValueType *in)
{
    return (struct value_type){string_at(reader, in->type), string_at(reader, in->unit)};
}

static void read_mapping(struct reader *reader, const Pb__Mapping *in)
{
    const struct profile_mapping mapping = {
        .start = in->start,
        .limit = in->limit,
        .offset = in->offset,
        .path = string_at(reader, in->path),
        .build_id = string_at(reader, in->build_id),
        .has_functions = in->has_functions,
        .has_lines = in->has_lines,
    };
    define(reader, &reader->mappings, in->id, profile_add_mapping(reader->profile, &mapping));
}

static void read_function(struct reader *reader, const Pb__Function *in)
{
    const struct profile_function function = {
        .name = string_at(reader, in->name),
        .system_name = string_at(reader, in->system_name),
        .file = string_at(reader, in->file),
        .start_line = in->start_line,
    };
    define(reader, &reader->functions, in->id, profile_add_function(reader->profile, &function));
}

static void read_location(struct reader *reader, const Pb__Location *in)
{
    struct profile_line lines[MAX_LINES];
    if (in->n_lines > MAX_LINES) {
        fault(reader, "a location has more than 1024 inlined functions");
        return;
    }
    for (size_t i = 0; i < in->n_lines; i++) {
        lines[i].function = entry_with_id(&reader->functions, in->lines[i]->function);
        lines[i].line = in->lines[i]->line;
        if (!lines[i].function)
            fault(reader, "a location refers to a function that it lacks");
    }
    /* pprof, too, takes an unknown mapping for none. */
    const struct profile_location location = {
        .mapping = entry_with_id(&reader->mappings, in->mapping),
        .address = in->address,
        .lines = lines,
        .line_count = in->n_lines,
    };
    define(reader, &reader->locations, in->id, profile_add_location(reader->profile, &location));
}

static void read_sample(struct reader *reader, const Pb__Sample *in)
{
    const struct profile_location **stack = xcalloc(in->n_stack, sizeof *stack);
    size_t frames = 0;
    for (size_t i = 0; i < in->n_stack; i++) {
        stack[i] = entry_with_id(&reader->locations, in->stack[i]);
        if (!stack[i])
            fault(reader, "a sample refers to a location that it lacks");
        frames += stack[i] && stack[i]->line_count ? stack[i]->line_count : 1;
    }
    if (frames > MAX_FRAMES)
        fault(reader, "a stack is deeper than the limit of 65536 frames");
    struct profile_label *labels = xcalloc(in->n_labels, sizeof *labels);
    for (size_t i = 0; i < in->n_labels; i++) {
        labels[i].key = string_at(reader, in->labels[i]->key);
        labels[i].text = string_at(reader, in->labels[i]->text);
        labels[i].unit = string_at(reader, in->labels[i]->unit);
        labels[i].number = in->labels[i]->number;
    }
    const struct profile_sample sample = {stack, in->n_stack, labels, in->n_labels, in->values};
    if (in->n_values == reader->profile->type_count)
        profile_add_sample(reader->profile, &sample);
    else
        fault(reader, "a sample does not have one value for each type");
    free(labels);
    free(stack);
}

static bool read_iterations(struct profile *profile, const char *comment)
{
    if (!starts_with(comment, ITERATIONS_COMMENT))
        return false;
    const char *name = comment + strlen(ITERATIONS_COMMENT);
    const char *blank = strrchr(name, ' ');
    if (!blank || !blank[1] || blank[1 + strspn(blank + 1, "0123456789")])
        return false;
    char *copy = xstrndup(name, (size_t)(blank - name));
    profile_add_iterations(profile, copy, strtoull(blank + 1, NULL, 10));
    free(copy);
    return true;
}

static void read_comments(struct reader *reader)
{
    struct hash seen = {0};
    for (size_t i = 0; i < reader->message->n_comments; i++) {
        const char *comment = string_at(reader, reader->message->comments[i]);
        if (hash_find(&seen, &comment, sizeof comment))
            continue;
        hash_add(&seen, &comment, sizeof comment, 0);
        if (!read_iterations(reader->profile, comment))
            strings_add(&reader->profile->comments, comment);
    }
    hash_free(&seen);
}

static void read_tables(struct reader *reader)
{
    const Pb__Profile *in = reader->message;
    struct profile *profile = reader->profile;
    read_strings(reader);
    read_comments(reader);
    for (size_t i = 0; i < in->n_types; i++)
        profile->types[i] = read_type(reader, in->types[i]);
    for (size_t i = 0; i < in->n_mappings && !reader->fault; i++)
        read_mapping(reader, in->mappings[i]);
    for (size_t i = 0; i < in->n_functions && !reader->fault; i++)
        read_function(reader, in->functions[i]);
    for (size_t i = 0; i < in->n_locations && !reader->fault; i++)
        read_location(reader, in->locations[i]);
    for (size_t i = 0; i < in->n_samples && !reader->fault; i++)
        read_sample(reader, in->samples[i]);
    if (in->period_type)
        profile->period_type = read_type(reader, in->period_type);
    profile->default_type = string_at(reader, in->default_type);
    profile->period = in->period;
    profile->time_ns = in->time_ns;
    profile->duration_ns = in->duration_ns;
}

static struct profile *profile_of(const Pb__Profile *message, struct error *err)
{
    static const struct value_type unnamed[MAX_TYPES];
    if (message->n_types == 0 || message->n_types > MAX_TYPES) {
        error_format(err, "not a pprof profile: it has %zu sample types", message->n_types);
        return NULL;
    }
    struct reader reader = {.message = message, .profile = profile_new(unnamed, message->n_types)};
    read_tables(&reader);
    free(reader.strings);
    hash_free(&reader.mappings);
    hash_free(&reader.functions);
    hash_free(&reader.locations);
    if (!reader.fault)
        return reader.profile;
    error_format(err, "a damaged profile: %s", reader.fault);
    profile_free(reader.profile);
    return NULL;
}

static void *allocate_within_limit(void *used, size_t size)
{
    enum { OVERHEAD = 16 };
    *(size_t *)used += size + OVERHEAD;
    return *(size_t *)used <= MAX_UNPACKED_BYTES ? malloc(size) : NULL;
}

static void release(void *used __attribute__((unused)), void *memory)
{
    free(memory);
}

static struct profile *unpack(const void *data, size_t size, struct error *err)
{
    size_t used = 0;
    ProtobufCAllocator allocator = {allocate_within_limit, release, &used};
    Pb__Profile *message =
        size <= PROFILE_MAX_BYTES ? pb__profile__unpack(&allocator, size, data) : NULL;
    if (!message) {
        if (size > PROFILE_MAX_BYTES || used > MAX_UNPACKED_BYTES)
            error_format(err, "the profile is over the limit of %d MiB, or %d MiB in memory",
                         PROFILE_MAX_BYTES >> 20, MAX_UNPACKED_BYTES >> 20);
        else
            error_format(err, "not a pprof profile, or one that was cut short");
        return NULL;
    }
    struct profile *profile = profile_of(message, err);
    pb__profile__free_unpacked(message, &allocator);
    return profile;
}

/* Stops early once the output is over the limit. */
static bool gunzip(const void *data, size_t size, struct buffer *out, struct error *err)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16, STEP = 1 << 16 };
    z_stream stream = {.next_in = data, .avail_in = (uInt)size};
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK && out->size <= PROFILE_MAX_BYTES) {
        stream.next_out = (Bytef *)buffer_reserve(out, STEP);
        stream.avail_out = STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_advance(out, STEP - stream.avail_out);
        if (status == Z_STREAM_END && stream.avail_in > 0)
            status = inflateReset(&stream);
    }
    bool ok = status == Z_OK || status == Z_STREAM_END ||
              error_set(err, "damaged gzip data: %s", stream.msg ? stream.msg : "it is cut short");
    inflateEnd(&stream);
    return ok;
}

struct profile *profile_decode(const void *data, size_t size, struct error *err)
{
    if (size < 2 || size > PROFILE_MAX_BYTES || memcmp(data, "\x1f\x8b", 2) != 0)
        return unpack(data, size, err);
    struct buffer plain = {0};
    struct profile *profile = NULL;
    if (gunzip(data, size, &plain, err))
        profile = unpack(plain.data, plain.size, err);
    buffer_free(&plain);
    return profile;
}

struct profile *profile_read(const char *path, struct error *err)
{
    struct buffer bytes = {0};
    struct profile *profile = NULL;
    if (file_read(path, PROFILE_MAX_BYTES, &bytes, err)) {
        profile = profile_decode(bytes.data, bytes.size, err);
        if (!profile)
            error_prepend(err, "%s", path);
    }
    buffer_free(&bytes);
    return profile;
}
