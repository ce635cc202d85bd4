/* Parses a worker's messages, which may be damaged: the code under test shares its memory. */
#include "runner/target/message.h"

#include "base/memory.h"

#include <string.h>
#include <sys/param.h>

bool message_parse(const char *bytes, size_t size, struct message *message, struct error *err)
{
    struct wire_header header;
    *message = (struct message){0};
    if (size < sizeof header)
        return true;
    memcpy(&header, bytes, sizeof header);
    if (header.body_size > WIRE_MAX_BODY || header.text_size > WIRE_MAX_TEXT)
        return error_set(err, "sent a damaged message; does it write to descriptors not its own?");
    size_t whole = sizeof header + header.body_size + header.text_size;
    if (whole <= size)
        *message = (struct message){.type = header.type,
                                    .body = bytes + sizeof header,
                                    .text = bytes + sizeof header + header.body_size,
                                    .body_size = header.body_size,
                                    .text_size = header.text_size,
                                    .size = whole};
    return true;
}

void message_body(const struct message *message, void *into, size_t size)
{
    memset(into, 0, size);
    memcpy(into, message->body, MIN(size, message->body_size));
}

char *message_text(const struct message *message, unsigned index)
{
    size_t at = 0;
    for (; index > 0 && at < message->text_size; at++)
        index -= message->text[at] == '\0';
    return xstrndup(message->text + at, message->text_size - at);
}

bool message_is_word(const char *text)
{
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at <= ' ')
            return false;
    return *text != '\0';
}
