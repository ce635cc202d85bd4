/* The rare paths of the protobuf cursor: errors, the longest varints and unknown fields. */
#include "decoders/remote_write/wire.h"

enum { MAX_VARINT_BYTES = 10 };

void wire_report(struct wire_source *source, enum rw_cause cause, const uint8_t *field)
{
    if (source->error.cause == RW_OK)
        rw_fail(&source->error, cause, (size_t)(field - source->start));
}

struct wire_read wire_long_varint(struct wire_source *source, const uint8_t *field,
                                  const uint8_t *at, const uint8_t *end)
{
    /* As in protobuf's own parsers, bits past the 64th are dropped. */
    uint64_t value = 0;
    for (unsigned i = 0; i < MAX_VARINT_BYTES; i++) {
        value |= (uint64_t)(at[i] & 0x7f) << 7 * i;
        if (at[i] < 0x80)
            return (struct wire_read){at + i + 1, value};
    }
    wire_report(source, end - at < MAX_VARINT_BYTES ? RW_CUT_OFF : RW_LONG_VARINT, field);
    return (struct wire_read){end, 0};
}

static void skip_value(struct wire *wire, unsigned depth);

static void skip_group(struct wire *wire, unsigned depth)
{
    const uint8_t *start = wire->field;
    uint64_t end_tag = TAG(wire->tag >> 3, END_GROUP);
    while (wire_next(wire)) {
        if (wire->tag == end_tag)
            return;
        skip_value(wire, depth);
    }
    wire_report(wire->source, RW_CUT_OFF, start);
}

static void skip_value(struct wire *wire, unsigned depth)
{
    if (wire->at > wire->end) {
        wire_fail(wire, RW_CUT_OFF);
        return;
    }
    if (wire->tag >> 3 == 0 || wire->tag > UINT32_MAX) {
        wire_fail(wire, RW_BAD_FIELD_NUMBER);
        return;
    }
    switch (wire->tag % 8) {
    case VARINT:
        wire_varint(wire);
        break;
    case FIXED64:
        wire->at += 8;
        break;
    case DELIMITED:
        wire_content(wire);
        break;
    case START_GROUP:
        if (depth == RW_MAX_GROUP_DEPTH)
            wire_fail(wire, RW_DEEP_GROUPS);
        else
            skip_group(wire, depth + 1);
        break;
    case END_GROUP:
        wire_fail(wire, RW_STRAY_END_GROUP);
        break;
    case FIXED32:
        wire->at += 4;
        break;
    default:
        wire_fail(wire, RW_BAD_WIRE_TYPE);
    }
}

const uint8_t *wire_after_value(struct wire_source *source, const uint8_t *field, uint64_t tag,
                                const uint8_t *at, const uint8_t *end)
{
    struct wire wire = {.at = at, .end = end, .field = field, .tag = tag, .source = source};
    skip_value(&wire, 0);
    if (wire.at > wire.end)
        wire_fail(&wire, RW_CUT_OFF);
    return wire.at;
}
