/* The built-in benchmarks. */
#include "decoders/remote_write/remote_write.h"
#include "decoders/varints/varints.h"
#include "fixtures/fixtures.h"

#include <cperf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

/* The workload's file in $CPERF_FIXTURES if that is set, else a generated input. */
static struct bytes input_for(cperf_bench *b, const struct fixture *fixture, size_t count)
{
    const char *directory = getenv("CPERF_FIXTURES");
    if (!directory || !*directory)
        return fixture->generate(count, FIXTURE_TYPICAL, FIXTURE_SEED);
    char path[PATH_MAX + 1];
    snprintf(path, sizeof path, "%s/%s_%zu.%s", directory, fixture->stem, count, fixture->suffix);
    struct bytes input = {0};
    if (!bytes_read_file(&input, path))
        cperf_fail(b, "CPERF_FIXTURES: cannot read %s: %s", path, strerror(errno));
    return input;
}

CPERF_BENCH(DecodeVarints, "samples=2000,200000", "lang=c", "impl=loop,unrolled,simd")
{
    size_t count = (size_t)cperf_param_int(b, "samples");
    varints_decoder *decode = varints_find(cperf_param(b, "impl"));
    struct bytes input = input_for(b, &varints_fixture, count);
    /* Aligned, so that the time does not depend on where malloc happens to put it. */
    uint64_t *values = aligned_alloc(CACHE_LINE, count * sizeof *values);
    if (!values)
        cperf_fail(b, "out of memory");

    struct varints_result result = decode(input.data, input.size, values, count);
    if (result.status != VARINTS_OK)
        cperf_fail(b, "byte %zu: %s", result.offset, varints_status_text(result.status));
    if (result.count != count)
        cperf_fail(b, "the input has %zu values, not %zu", result.count, count);

    cperf_set_bytes(b, input.size);
    CPERF_LOOP(b) {
        cperf_keep(decode(input.data, input.size, values, count).count);
    }
    free(values);
    free(input.data);
}

CPERF_BENCH(DecodeRemoteWrite2, "samples=200,2000", "lang=c", "impl=protobuf-c,flat,reuse")
{
    size_t count = (size_t)cperf_param_int(b, "samples");
    const struct rw_decoder *decoder = rw_find(cperf_param(b, "impl"));
    struct bytes body = input_for(b, &remote_write_fixture, count);
    struct rw_message message = {0};
    struct rw_error err;

    if (!decoder->decode(&message, body.data, body.size, &err))
        cperf_fail(b, "%s", rw_error_text(err).text);
    size_t series = rw_message_totals(&message).series;
    if (series != count)
        cperf_fail(b, "the input has %zu series, not %zu", series, count);
    decoder->release(&message);

    cperf_set_bytes(b, body.size);
    CPERF_LOOP(b) {
        if (!decoder->decode(&message, body.data, body.size, &err))
            cperf_fail(b, "%s", rw_error_text(err).text);
        decoder->release(&message);
    }
    rw_message_free(&message);
    free(body.data);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
