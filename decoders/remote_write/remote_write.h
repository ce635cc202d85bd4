/* The Remote Write 2.0 decoders behind one interface. */
#pragma once

#include "decoders/remote_write/totals.h"

/* A decoded request, in the form of the decoder that filled it. Starts zeroed. */
struct rw_message {
    pb_request *generated;
    struct flat_request flat;
};

struct rw_decoder {
    const char *name;
    /* Fills a message that is zeroed or released. */
    bool (*decode)(struct rw_message *message, const uint8_t *body, size_t size,
                   struct rw_error *err);
    /* Ends the use of the content. The decoder may keep buffers for the next body. */
    void (*release)(struct rw_message *message);
};

/* The decoder that /impl= calls by this name, or NULL. */
const struct rw_decoder *rw_find(const char *impl);

struct rw_totals rw_message_totals(const struct rw_message *message);
/* Frees everything, and leaves the message zeroed. */
void rw_message_free(struct rw_message *message);
