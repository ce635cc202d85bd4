/* Cuts the bytes that a worker sends into messages. */
#pragma once

#include "base/buffer.h"
#include "harness/protocol.h"

/* Points into the bytes that it came from. */
struct message {
    uint32_t type;
    const char *body, *text;
    size_t body_size, text_size;
    size_t size; /* header included; 0 if more bytes are needed */
};

/* Reads the message at the start of the bytes. Fails if they cannot be one. */
bool message_parse(const char *bytes, size_t size, struct message *message, struct error *err);

/* Copies the struct, cut or padded with zeros to `size`. */
void message_body(const struct message *message, void *into, size_t size);

/* A copy of the text's field number `index`, for the caller to free. NUL divides the fields. */
char *message_text(const struct message *message, unsigned index);

/* Whether the text can stand as a name or a unit on a result line. */
bool message_is_word(const char *text);
