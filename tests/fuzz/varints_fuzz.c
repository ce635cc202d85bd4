/* The tuned varint decoders against the plain loop. The first byte is the room for values. */
#include "base/memory.h"
#include "decoders/varints/varints.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static varints_decoder *const tuned[] = {varints_unrolled, varints_simd};
    if (size == 0)
        return 0;
    size_t capacity = *data == UINT8_MAX ? size : *data;
    uint64_t *wanted = xcalloc(capacity, sizeof *wanted), *got = xcalloc(capacity, sizeof *got);
    struct varints_result plain = varints_loop(data + 1, size - 1, wanted, capacity);
    for (size_t i = 0; i < COUNT_OF(tuned); i++) {
        struct varints_result result = tuned[i](data + 1, size - 1, got, capacity);
        REQUIRE(result.status == plain.status && result.offset == plain.offset);
        REQUIRE(result.count == plain.count && memcmp(got, wanted, plain.count * sizeof *got) == 0);
    }
    free(wanted);
    free(got);
    return 0;
}
