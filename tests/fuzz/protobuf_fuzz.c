/* A Remote Write request, before compression: our decoder against protobuf-c. */
#include "decoders/remote_write/remote_write.h"
#include "fixtures/bytes.h"
#include "tests/fuzz/fuzz.h"

static enum rw_cause totals_from(const char *impl, const struct bytes *body,
                                 struct rw_totals *totals)
{
    const struct rw_decoder *decoder = rw_find(impl);
    struct rw_message message = {0};
    struct rw_error err;
    bool ok = decoder->decode(&message, body->data, body->size, &err);
    if (ok) {
        decoder->release(&message);
        REQUIRE(decoder->decode(&message, body->data, body->size, &err));
        *totals = rw_message_totals(&message);
    } else {
        REQUIRE(*rw_error_text(err).text);
    }
    rw_message_free(&message);
    return ok ? RW_OK : err.cause;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes body = bytes_compressed(&(struct bytes){(uint8_t *)data, size, size});
    struct rw_totals ours, theirs;
    enum rw_cause cause = totals_from("reuse", &body, &ours);
    bool they_accept = totals_from("protobuf-c", &body, &theirs) == RW_OK;
    /* protobuf-c takes some invalid field numbers for unknown fields. */
    REQUIRE(they_accept == (cause == RW_OK) || cause == RW_BAD_FIELD_NUMBER);
    REQUIRE(cause != RW_OK || memcmp(&ours, &theirs, sizeof ours) == 0);
    free(body.data);
    return 0;
}
