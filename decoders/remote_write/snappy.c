/* Decompresses Snappy's block format, with copies of a fixed width wherever they are safe. */
#include "decoders/remote_write/snappy.h"

#include <endian.h>
#include <string.h>

enum element_kind { LITERAL, COPY_1, COPY_2, COPY_4 };

enum {
    MAX_LENGTH_BYTES = 5,
    /* A longer literal has its length in the bytes after the tag. */
    MAX_SHORT_LITERAL = 60,
    MAX_COPY = 64,
    /* A copy of MAX_COPY bytes takes three. */
    MAX_EXPANSION = 22,
    STEP = 16,
};

bool snappy_block_read(struct snappy_block *block, const uint8_t *body, size_t size,
                       struct rw_error *err)
{
    static const char frame[] = "\xff\x06\0\0sNaPpY";
    if (size >= sizeof frame - 1 && memcmp(body, frame, sizeof frame - 1) == 0)
        return rw_fail(err, RW_SNAPPY_FRAMED, 0);

    size_t declared = 0, used = 0;
    do {
        if (used == size || used == MAX_LENGTH_BYTES)
            return rw_fail(err, RW_SNAPPY_NO_LENGTH, 0);
        declared |= (size_t)(body[used] & 0x7f) << 7 * used;
    } while (body[used++] >= 0x80);

    if (declared > RW_MAX_REQUEST_BYTES)
        return rw_fail(err, RW_SNAPPY_TOO_LARGE, 0);
    if (declared / MAX_EXPANSION > size)
        return rw_fail(err, RW_SNAPPY_CUT_OFF, size);
    *block = (struct snappy_block){body, body + used, body + size, declared};
    return true;
}

/* Copies up to MAX_COPY bytes in whole steps. The source is at least a step behind, or apart. */
static inline void copy_steps(uint8_t *to, const uint8_t *from, size_t length)
{
    memcpy(to, from, STEP);
    memcpy(to + STEP, from + STEP, STEP);
    if (length > 2 * STEP) {
        memcpy(to + 2 * STEP, from + 2 * STEP, STEP);
        memcpy(to + 3 * STEP, from + 3 * STEP, STEP);
    }
}

/* Repeats what starts `offset` bytes back, however near that is. */
static inline void copy_back(uint8_t *to, size_t offset, size_t length)
{
    const uint8_t *from = to - offset;
    if (__builtin_expect(offset >= STEP, 1)) {
        copy_steps(to, from, length);
        return;
    }
    /* Each round doubles the stretch that holds the pattern. */
    for (const uint8_t *end = to + length; to < end; to += to - from) {
        if (to - from >= STEP) {
            copy_steps(to, from, (size_t)(end - to));
            return;
        }
        memmove(to, from, STEP);
    }
}

/*
 * What a tag says, in a form that needs no branch on its kind. A short literal poses as a copy from
 * one step back, and what expand_common leaves alone as one from offset 0.
 */
struct meaning {
    uint16_t offset_mask, offset_bits; /* of the next two bytes, and those from the tag itself */
    uint32_t length;
};

#define IS(tag, kind) ((tag) % 4 == (kind))
#define MEANING(tag)                                                                               \
    {                                                                                              \
        IS(tag, COPY_1) * 0xff + IS(tag, COPY_2) * 0xffff,                                         \
            IS(tag, COPY_1) * ((tag) >> 5 << 8) +                                                  \
                (IS(tag, LITERAL) && (tag) / 4 < MAX_SHORT_LITERAL) * STEP,                        \
            IS(tag, COPY_1) ? (tag) / 4 % 8 + 4 : (tag) / 4 + 1                                    \
    }
#define FOUR(tag) MEANING(tag), MEANING((tag) + 1), MEANING((tag) + 2), MEANING((tag) + 3)
#define SIXTEEN(tag) FOUR(tag), FOUR((tag) + 4), FOUR((tag) + 8), FOUR((tag) + 12)
#define SIXTY_FOUR(tag) SIXTEEN(tag), SIXTEEN((tag) + 16), SIXTEEN((tag) + 32), SIXTEEN((tag) + 48)
static const struct meaning meanings[] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128),
                                          SIXTY_FOUR(192)};

/* Compilers would make a branch of this, if they could see where the values come from. */
static inline const uint8_t *if_literal(size_t tag, const uint8_t *then, const uint8_t *otherwise)
{
    __asm__ volatile("" : "+r"(tag), "+r"(then), "+r"(otherwise));
    return tag % 4 == LITERAL ? then : otherwise;
}

struct progress {
    const uint8_t *in;
    size_t written;
};

/*
 * Expands the common elements, for as long as both ends are too far away to need a check. Stops at
 * anything else, errors included. No predictor can guess the kinds in a body that it has not seen,
 * so literals and copies take one path.
 */
static struct progress expand_common(const struct snappy_block *block, uint8_t *out,
                                     struct progress from)
{
    const uint8_t *in = from.in;
    size_t written = from.written;
    if (block->end - in <= MAX_COPY || block->size < MAX_COPY)
        return from;
    const uint8_t *in_limit = block->end - MAX_COPY;
    size_t out_limit = block->size - MAX_COPY;

    while (in < in_limit && written <= out_limit) {
        size_t tag = in[0], length = meanings[tag].length;
        uint16_t little;
        memcpy(&little, in + 1, sizeof little);
        size_t offset = (le16toh(little) & meanings[tag].offset_mask) | meanings[tag].offset_bits;
        /* Zero wraps around. */
        if (offset - 1 >= written)
            break;
        uint8_t *to = out + written;
        const uint8_t *source = if_literal(tag, in + 1, to - offset);
        if (__builtin_expect(offset >= STEP, 1))
            copy_steps(to, source, length);
        else
            copy_back(to, offset, length);
        written += length;
        in = if_literal(tag, in + 2 + tag / 4, in + 1 + tag % 4);
    }
    return (struct progress){in, written};
}

/* Expands one element of any kind, with every check. */
static enum rw_cause expand_one(const struct snappy_block *block, uint8_t *out,
                                struct progress *done)
{
    static const size_t offset_bytes[] = {[COPY_1] = 1, [COPY_2] = 2, [COPY_4] = 4};
    const uint8_t *in = done->in;
    size_t tag = *in++, length = meanings[tag].length;
    enum element_kind kind = tag % 4;
    bool long_literal = kind == LITERAL && length > MAX_SHORT_LITERAL;

    size_t number = 0,
           number_bytes = long_literal ? length - MAX_SHORT_LITERAL : offset_bytes[kind];
    if (number_bytes > (size_t)(block->end - in))
        return RW_SNAPPY_CUT_OFF;
    for (size_t i = 0; i < number_bytes; i++)
        number |= (size_t)*in++ << 8 * i;
    if (long_literal)
        length = number + 1;
    else if (kind == COPY_1)
        number |= meanings[tag].offset_bits;

    if (kind == LITERAL && length > (size_t)(block->end - in))
        return RW_SNAPPY_CUT_OFF;
    if (kind != LITERAL && (number == 0 || number > done->written))
        return RW_SNAPPY_BAD_OFFSET;
    if (length > block->size - done->written)
        return RW_SNAPPY_OVERRUN;

    if (kind == LITERAL) {
        memcpy(out + done->written, in, length);
        in += length;
    } else {
        copy_back(out + done->written, number, length);
    }
    *done = (struct progress){in, done->written + length};
    return RW_OK;
}

bool snappy_block_expand(const struct snappy_block *block, uint8_t *out, struct rw_error *err)
{
    struct progress done = {block->elements, 0};
    while ((done = expand_common(block, out, done)).in < block->end) {
        enum rw_cause cause = expand_one(block, out, &done);
        if (cause != RW_OK)
            return rw_fail(err, cause, (size_t)(done.in - block->start));
    }
    return done.written == block->size ||
           rw_fail(err, RW_SNAPPY_CUT_OFF, (size_t)(block->end - block->start));
}
