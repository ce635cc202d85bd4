/* The table of Remote Write decoders. */
#include "decoders/remote_write/remote_write.h"

#include <string.h>

static bool decode_generated(struct rw_message *message, const uint8_t *body, size_t size,
                             struct rw_error *err)
{
    message->generated = pb_request_new(body, size, err);
    return message->generated != NULL;
}

static bool decode_flat(struct rw_message *message, const uint8_t *body, size_t size,
                        struct rw_error *err)
{
    return flat_request_decode(&message->flat, body, size, err);
}

static void keep_buffers(struct rw_message *message)
{
    (void)message;
}

const struct rw_decoder *rw_find(const char *impl)
{
    static const struct rw_decoder decoders[] = {
        {"protobuf-c", decode_generated, rw_message_free},
        {"flat", decode_flat, rw_message_free},
        {"reuse", decode_flat, keep_buffers},
    };
    for (size_t i = 0; i < sizeof decoders / sizeof *decoders; i++)
        if (strcmp(impl, decoders[i].name) == 0)
            return &decoders[i];
    return NULL;
}

struct rw_totals rw_message_totals(const struct rw_message *message)
{
    return message->generated ? pb_request_totals(message->generated)
                              : flat_request_totals(&message->flat);
}

void rw_message_free(struct rw_message *message)
{
    pb_request_free(message->generated);
    message->generated = NULL;
    flat_request_free(&message->flat);
}
