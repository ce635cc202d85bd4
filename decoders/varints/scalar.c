/* The plain varint decoder, compiled twice: as it stands, and with -DUNROLLED. */
#include "decoders/varints/varints.h"

#ifdef UNROLLED
#define DECODER varints_unrolled
#define INNER_LOOP _Pragma("GCC unroll 9")
#else
#define DECODER varints_loop
#define INNER_LOOP _Pragma("GCC unroll 1")
#endif

enum { LAST_SHIFT = 7 * (VARINT_MAX_BYTES - 1) };

struct varints_result DECODER(const uint8_t *in, size_t size, uint64_t *out, size_t capacity) {
    size_t count = 0, at = 0;
    while (at < size) {
        if (count == capacity)
            return (struct varints_result){VARINTS_SHORT_DESTINATION, count, at};
        size_t start = at;
        uint64_t byte = in[at++];
        if (byte < 0x80) {
            out[count++] = byte;
            continue;
        }
        uint64_t value = byte & 0x7f;
        INNER_LOOP
        for (unsigned shift = 7; shift <= LAST_SHIFT; shift += 7) {
            if (at == size)
                return (struct varints_result){VARINTS_CUT_OFF, count, start};
            byte = in[at++];
            value |= (byte & 0x7f) << shift;
            if (byte < 0x80)
                break;
        }
        /* The tenth byte has room for one bit. */
        if (at - start == VARINT_MAX_BYTES && byte > 1)
            return (struct varints_result){VARINTS_OVERFLOW, count, start};
        out[count++] = value;
    }
    return (struct varints_result){VARINTS_OK, count, at};
}
