/* Writes a profile as gzipped profile.proto. */
#include "pprof/proto.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "pprof/profile.pb-c.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

struct writer {
    Pb__Profile message;
    struct hash string_numbers;
    void **blocks; /* what the message points to */
    size_t block_count;
};

static void *block(struct writer *writer, size_t count, size_t size)
{
    return *ARRAY_PUSH(writer->blocks, writer->block_count) = xcalloc(count, size);
}

static void *message_new(struct writer *writer, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = block(writer, 1, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

static uint64_t string_number(struct writer *writer, const char *text)
{
    size_t size = strlen(text);
    uint64_t *number = hash_find(&writer->string_numbers, text, size);
    if (!number) {
        number = hash_add(&writer->string_numbers, text, size, sizeof *number);
        *number = writer->message.n_strings;
        *ARRAY_PUSH(writer->message.strings, writer->message.n_strings) =
            (ProtobufCBinaryData){size, (uint8_t *)hash_key(number)};
    }
    return *number;
}

static Pb__ValueType *type_message(struct writer *writer, struct value_type type)
{
    Pb__ValueType *out = message_new(writer, &pb__value_type__descriptor);
    out->type = string_number(writer, type.type);
    out->unit = string_number(writer, type.unit);
    return out;
}

static Pb__Sample *sample_message(struct writer *writer, const struct profile_sample *sample)
{
    Pb__Sample *out = message_new(writer, &pb__sample__descriptor);
    out->n_values = writer->message.n_types;
    out->values = sample->values;
    out->n_stack = sample->depth;
    out->stack = block(writer, sample->depth, sizeof *out->stack);
    for (size_t i = 0; i < sample->depth; i++)
        out->stack[i] = sample->stack[i]->id;
    out->n_labels = sample->label_count;
    out->labels = block(writer, sample->label_count, sizeof *out->labels);
    for (size_t i = 0; i < sample->label_count; i++) {
        Pb__Label *label = out->labels[i] = message_new(writer, &pb__label__descriptor);
        label->key = string_number(writer, sample->labels[i].key);
        label->text = string_number(writer, sample->labels[i].text);
        label->unit = string_number(writer, sample->labels[i].unit);
        label->number = sample->labels[i].number;
    }
    return out;
}

static Pb__Mapping *mapping_message(struct writer *writer, const struct profile_mapping *mapping)
{
    Pb__Mapping *out = message_new(writer, &pb__mapping__descriptor);
    out->id = mapping->id;
    out->start = mapping->start;
    out->limit = mapping->limit;
    out->offset = mapping->offset;
    out->path = string_number(writer, mapping->path);
    out->build_id = string_number(writer, mapping->build_id);
    out->has_functions = mapping->has_functions;
    out->has_files = out->has_lines = out->has_inlines = mapping->has_lines;
    return out;
}

static Pb__Location *location_message(struct writer *writer,
                                      const struct profile_location *location)
{
    Pb__Location *out = message_new(writer, &pb__location__descriptor);
    out->id = location->id;
    out->mapping = location->mapping ? location->mapping->id : 0;
    out->address = location->address;
    out->n_lines = location->line_count;
    out->lines = block(writer, location->line_count, sizeof *out->lines);
    for (size_t i = 0; i < location->line_count; i++) {
        Pb__Line *line = out->lines[i] = message_new(writer, &pb__line__descriptor);
        line->function = location->lines[i].function->id;
        line->line = location->lines[i].line;
    }
    return out;
}

static Pb__Function *function_message(struct writer *writer,
                                      const struct profile_function *function)
{
    Pb__Function *out = message_new(writer, &pb__function__descriptor);
    out->id = function->id;
    out->name = string_number(writer, function->name);
    out->system_name = string_number(writer, function->system_name);
    out->file = string_number(writer, function->file);
    out->start_line = function->start_line;
    return out;
}

static bool is_program(const char *path)
{
    const char *name = strrchr(path, '/');
    const char *suffix = name ? strstr(name, ".so") : NULL;
    return name && name != path + 1 && !(suffix && (suffix[3] == '\0' || suffix[3] == '.'));
}

/* pprof takes the first mapping for the program's. */
static void add_mappings(struct writer *writer, const struct profile *profile)
{
    Pb__Profile *out = &writer->message;
    out->mappings = block(writer, profile->mapping_count, sizeof *out->mappings);
    for (int programs = 1; programs >= 0; programs--) {
        for (size_t i = 0; i < profile->mapping_count; i++) {
            if (is_program(profile->mappings[i]->path) == programs)
                out->mappings[out->n_mappings++] = mapping_message(writer, profile->mappings[i]);
        }
    }
}

static void add_comments(struct writer *writer, const struct profile *profile)
{
    Pb__Profile *out = &writer->message;
    out->comments =
        block(writer, profile->comments.count + profile->benchmark_count, sizeof *out->comments);
    for (size_t i = 0; i < profile->comments.count; i++)
        out->comments[out->n_comments++] = string_number(writer, profile->comments.items[i]);
    for (size_t i = 0; i < profile->benchmark_count; i++) {
        const struct profile_benchmark *benchmark = &profile->benchmarks[i];
        char *text =
            xprintf(ITERATIONS_COMMENT "%s %" PRIu64, benchmark->name, benchmark->iterations);
        out->comments[out->n_comments++] = string_number(writer, text);
        free(text);
    }
}

static void fill_message(struct writer *writer, const struct profile *profile)
{
    Pb__Profile *out = &writer->message;
    string_number(writer, "");
    out->types = block(writer, profile->type_count, sizeof *out->types);
    for (; out->n_types < profile->type_count; out->n_types++)
        out->types[out->n_types] = type_message(writer, profile->types[out->n_types]);
    out->samples = block(writer, profile->sample_count, sizeof *out->samples);
    for (size_t i = 0; i < profile->sample_count; i++)
        out->samples[out->n_samples++] = sample_message(writer, profile->samples[i]);
    out->locations = block(writer, profile->location_count, sizeof *out->locations);
    for (size_t i = 0; i < profile->location_count; i++)
        out->locations[out->n_locations++] = location_message(writer, profile->locations[i]);
    out->functions = block(writer, profile->function_count, sizeof *out->functions);
    for (size_t i = 0; i < profile->function_count; i++)
        out->functions[out->n_functions++] = function_message(writer, profile->functions[i]);
    add_mappings(writer, profile);
    add_comments(writer, profile);
    out->period_type = type_message(writer, profile->period_type);
    out->default_type = string_number(writer, profile->default_type);
    out->period = profile->period;
    out->time_ns = profile->time_ns;
    out->duration_ns = profile->duration_ns;
}

static bool gzip(uint8_t *data, size_t size, struct buffer *out, struct error *err)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = data, .avail_in = (uInt)size};
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    if (status == Z_OK) {
        stream.avail_out = (uInt)deflateBound(&stream, size);
        stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
        status = deflate(&stream, Z_FINISH);
        buffer_advance(out, stream.total_out);
        deflateEnd(&stream);
    }
    return status == Z_STREAM_END ||
           error_set(err, "cannot compress the profile: %s", zError(status));
}

static bool pack(const Pb__Profile *message, struct buffer *out, struct error *err)
{
    size_t size = pb__profile__get_packed_size(message);
    if (size > INT32_MAX)
        return error_set(err, "the profile is over the format's 2 GiB; profile fewer benchmarks");
    uint8_t *bytes = xcalloc(size, 1);
    bool ok = gzip(bytes, pb__profile__pack(message, bytes), out, err);
    free(bytes);
    return ok;
}

bool profile_encode(const struct profile *profile, struct buffer *out, struct error *err)
{
    struct writer writer = {.message = PB__PROFILE__INIT};
    fill_message(&writer, profile);
    bool ok = pack(&writer.message, out, err);
    for (size_t i = 0; i < writer.block_count; i++)
        free(writer.blocks[i]);
    free(writer.blocks);
    free(writer.message.strings);
    hash_free(&writer.string_numbers);
    return ok;
}

bool profile_write(const struct profile *profile, const char *path, struct error *err)
{
    struct buffer bytes = {0};
    bool ok = profile_encode(profile, &bytes, err) && file_write(path, bytes.data, bytes.size, err);
    buffer_free(&bytes);
    return ok;
}
