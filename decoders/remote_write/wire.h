/*
 * A cursor over protobuf's wire format. A read checks no bound, so WIRE_SLACK bytes must follow the
 * request; the next call of wire_more or wire_next finds out if it went too far. After an error,
 * reads give harmless values and the message seems to end: callers look for it once, at the end.
 */
#pragma once

#include "decoders/remote_write/error.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define WIRE_INLINE __attribute__((always_inline)) static inline
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum { WIRE_SLACK = 64 };

enum wire_type { VARINT, FIXED64, DELIMITED, START_GROUP, END_GROUP, FIXED32 };

#define TAG(number, type) ((number) << 3 | (type))

/* What the cursors over one request share. */
struct wire_source {
    const uint8_t *start;
    /* The first one. */
    struct rw_error error;
};

struct wire {
    const uint8_t *at, *end;
    /* The start of the field or packed value being read. */
    const uint8_t *field;
    uint64_t tag;
    struct wire_source *source;
};

/* The slow paths take no cursor's address, which lets cursors live in registers. */
struct wire_read {
    const uint8_t *next;
    uint64_t value;
};
void wire_report(struct wire_source *source, enum rw_cause cause, const uint8_t *field)
    __attribute__((cold));
struct wire_read wire_long_varint(struct wire_source *source, const uint8_t *field,
                                  const uint8_t *at, const uint8_t *end);
const uint8_t *wire_after_value(struct wire_source *source, const uint8_t *field, uint64_t tag,
                                const uint8_t *at, const uint8_t *end) __attribute__((cold));

WIRE_INLINE struct wire wire_over(struct wire_source *source, size_t size)
{
    const uint8_t *start = source->start;
    return (struct wire){.at = start, .end = start + size, .field = start, .source = source};
}

/* Blames the current field, and ends the message. */
WIRE_INLINE void wire_fail(struct wire *wire, enum rw_cause cause)
{
    wire_report(wire->source, cause, wire->field);
    wire->at = wire->end;
}

WIRE_INLINE uint64_t wire_fixed64(struct wire *wire)
{
    uint64_t little;
    memcpy(&little, wire->at, sizeof little);
    wire->at += sizeof little;
    return le64toh(little);
}

WIRE_INLINE double wire_double(struct wire *wire)
{
    union {
        uint64_t bits;
        double value;
    } both = {wire_fixed64(wire)};
    return both.value;
}

/* For numbers that tend to be large: no branch on the length, up to eight bytes. */
WIRE_INLINE uint64_t wire_wide_varint(struct wire *wire)
{
    const uint8_t *start = wire->at;
    uint64_t bits = wire_fixed64(wire), stops = ~bits & 0x8080808080808080;
    if (UNLIKELY(!stops)) {
        struct wire_read read = wire_long_varint(wire->source, wire->field, start, wire->end);
        wire->at = read.next;
        return read.value;
    }
    wire->at = start + (unsigned)__builtin_ctzll(stops) / 8 + 1;
    bits &= stops - 1;
    bits = (bits & 0x007f007f007f007f) | (bits & 0x7f007f007f007f00) >> 1;
    bits = (bits & 0x00003fff00003fff) | (bits & 0x3fff00003fff0000) >> 2;
    return (uint32_t)bits | bits >> 32 << 28;
}

/* For numbers that tend to fit one or two bytes. */
WIRE_INLINE uint64_t wire_varint(struct wire *wire)
{
    uint64_t first = wire->at[0];
    if (LIKELY(first < 0x80)) {
        wire->at += 1;
        return first;
    }
    uint64_t second = wire->at[1];
    if (LIKELY(second < 0x80)) {
        wire->at += 2;
        return first - 0x80 + (second << 7);
    }
    return wire_wide_varint(wire);
}

WIRE_INLINE int64_t wire_unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ -(value & 1));
}

/* Steps to the next value of a packed run, if there is one. */
WIRE_INLINE bool wire_more(struct wire *wire)
{
    if (wire->at < wire->end) {
        wire->field = wire->at;
        return true;
    }
    if (UNLIKELY(wire->at > wire->end))
        wire_fail(wire, RW_CUT_OFF);
    return false;
}

/* Steps to the next field, if there is one, and reads its tag. */
WIRE_INLINE bool wire_next(struct wire *wire)
{
    if (!wire_more(wire))
        return false;
    wire->tag = wire_varint(wire);
    return true;
}

/* Steps over a delimited field, and gives a cursor over its content. */
WIRE_INLINE struct wire wire_content(struct wire *wire)
{
    uint64_t size = wire_varint(wire);
    if (UNLIKELY(wire->at > wire->end || size > (uint64_t)(wire->end - wire->at))) {
        wire_fail(wire, RW_CUT_OFF);
        size = 0;
    }
    struct wire content = *wire;
    content.end = wire->at += size;
    return content;
}

WIRE_INLINE size_t wire_left(const struct wire *wire)
{
    return (size_t)(wire->end - wire->at);
}

/* Steps over a field of any type, and checks that it is well formed. */
WIRE_INLINE void wire_skip(struct wire *wire)
{
    wire->at = wire_after_value(wire->source, wire->field, wire->tag, wire->at, wire->end);
}

/* Gives a cursor over the values of a repeated field, whether it is a packed run or just one. */
WIRE_INLINE struct wire wire_values(struct wire *wire)
{
    if (LIKELY(wire->tag % 8 == DELIMITED))
        return wire_content(wire);
    struct wire one = *wire;
    wire_skip(wire);
    one.end = wire->at;
    if (one.at > one.end)
        one.at = one.end;
    return one;
}
