/* verify-decode: runs a decoder in a plain process, and prints the totals of what it decoded. */
#include "decoders/remote_write/remote_write.h"
#include "decoders/remote_write/snappy.h"
#include "decoders/varints/varints.h"
#include "fixtures/bytes.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BAD_INPUT = 1, BAD_USAGE = 2 };

static const char usage[] =
    "usage: verify-decode -impl NAME [-iters N] [-retain K] FILE\n"
    "  FILE        a Remote Write 2.0 body (*.snappy) or varints (*.bin)\n"
    "  -impl NAME  protobuf-c, flat or reuse for a body; loop, unrolled or simd for varints\n"
    "  -iters N    decode the file N times (default 1)\n"
    "  -retain K   keep the last K decoded messages alive (default 0)\n";

struct job {
    const char *impl, *path;
    uint64_t iterations, retained;
};

/* The messages form a ring: those retained, and the one being decoded. */
static size_t ring_size(const struct job *job)
{
    return (job->retained < job->iterations ? job->retained : job->iterations) + 1;
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        err(BAD_INPUT, "cannot allocate %zu times %zu bytes", count, size);
    return memory;
}

static struct bytes read_input(const char *path)
{
    struct bytes input = {0};
    if (!bytes_read_file(&input, path))
        err(BAD_INPUT, "cannot read %s", path);
    return input;
}

static void print_totals(struct rw_totals totals, size_t raw_bytes, size_t compressed_bytes)
{
#define NUMBER(name) printf("  \"" #name "\": %" PRId64 ",\n", (int64_t)totals.name)
#define STRING(name) printf("  \"" #name "_u64\": \"%" PRIu64 "\",\n", totals.name)
    puts("{");
    NUMBER(series);
    NUMBER(symbols);
    NUMBER(samples);
    NUMBER(histograms);
    NUMBER(exemplars);
    NUMBER(label_refs);
    NUMBER(label_refs_sum);
    NUMBER(exemplar_refs_sum);
    NUMBER(symbol_bytes);
    NUMBER(metadata_sum);
    NUMBER(spans);
    NUMBER(buckets);
    STRING(timestamp_sum);
    STRING(start_timestamp_sum);
    STRING(value_bits_sum);
    STRING(histogram_sum);
    printf("  \"raw_bytes\": %zu,\n  \"compressed_bytes\": %zu\n}\n", raw_bytes, compressed_bytes);
}

static int verify_remote_write(const struct job *job)
{
    const struct rw_decoder *decoder = rw_find(job->impl);
    if (!decoder)
        errx(BAD_USAGE, "-impl %s: a *.snappy file needs protobuf-c, flat or reuse", job->impl);
    struct bytes body = read_input(job->path);
    size_t slots = ring_size(job);
    struct rw_message *ring = allocate(slots, sizeof *ring);

    struct rw_error error;
    struct snappy_block block;
    bool ok = snappy_block_read(&block, body.data, body.size, &error);
    for (uint64_t i = 0; ok && i < job->iterations; i++) {
        ok = decoder->decode(&ring[i % slots], body.data, body.size, &error);
        if (ok && i + 1 == job->iterations)
            print_totals(rw_message_totals(&ring[i % slots]), block.size, body.size);
        decoder->release(&ring[(i + 1) % slots]);
    }
    if (!ok)
        warnx("%s: %s", job->path, rw_error_text(error).text);

    for (size_t i = 0; i < slots; i++)
        rw_message_free(&ring[i]);
    free(ring);
    free(body.data);
    return ok ? 0 : BAD_INPUT;
}

static int verify_varints(const struct job *job)
{
    varints_decoder *decode = varints_find(job->impl);
    if (!decode)
        errx(BAD_USAGE, "-impl %s: a *.bin file needs loop, unrolled or simd", job->impl);
    struct bytes input = read_input(job->path);
    /* One more than the last bytes of values, so that a value that lacks one is named as such. */
    size_t capacity = 1, slots = ring_size(job);
    for (size_t i = 0; i < input.size; i++)
        capacity += input.data[i] < 0x80;
    uint64_t *ring = allocate(slots, capacity * sizeof *ring), *values = ring;

    struct varints_result result = {.status = VARINTS_OK};
    for (uint64_t i = 0; result.status == VARINTS_OK && i < job->iterations; i++) {
        values = ring + i % slots * capacity;
        result = decode(input.data, input.size, values, capacity);
    }
    uint64_t sum = 0;
    for (size_t i = 0; i < result.count; i++)
        sum += values[i];
    if (result.status == VARINTS_OK)
        printf("{\n  \"count\": %zu,\n  \"bytes\": %zu,\n  \"sum_u64\": \"%" PRIu64 "\"\n}\n",
               result.count, input.size, sum);
    else
        warnx("%s: byte %zu: %s", job->path, result.offset, varints_status_text(result.status));

    free(ring);
    free(input.data);
    return result.status == VARINTS_OK ? 0 : BAD_INPUT;
}

static uint64_t parse_count(const char *flag, const char *text, long long least)
{
    char *end;
    errno = 0;
    long long count = strtoll(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || count < least)
        errx(BAD_USAGE, "%s %s: not a whole number from %lld to 2^63-1", flag, text, least);
    return (uint64_t)count;
}

static struct job parse_arguments(int argc, char **argv)
{
    static const struct option options[] = {
        {"impl", required_argument, NULL, 'm'},
        {"iters", required_argument, NULL, 'n'},
        {"retain", required_argument, NULL, 'k'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct job job = {.iterations = 1};
    int option;
    while ((option = getopt_long_only(argc, argv, "", options, NULL)) != -1 && option != '?') {
        if (option == 'm')
            job.impl = optarg;
        else if (option == 'n')
            job.iterations = parse_count("-iters", optarg, 1);
        else if (option == 'k')
            job.retained = parse_count("-retain", optarg, 0);
        else
            exit(fputs(usage, stdout) < 0);
    }
    if (option == '?' || !job.impl || optind != argc - 1) {
        fputs(usage, stderr);
        exit(BAD_USAGE);
    }
    job.path = argv[optind];
    return job;
}

int main(int argc, char **argv)
{
    struct job job = parse_arguments(argc, argv);
    const char *suffix = strrchr(job.path, '.');
    bool is_body = suffix && strcmp(suffix, ".snappy") == 0;
    if (!is_body && !(suffix && strcmp(suffix, ".bin") == 0))
        errx(BAD_USAGE, "%s: the name must end in .snappy or .bin", job.path);
    int status = is_body ? verify_remote_write(&job) : verify_varints(&job);
    if (fflush(stdout) != 0)
        err(BAD_INPUT, "cannot write the totals");
    return status;
}
